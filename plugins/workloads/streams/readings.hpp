// One stream's readings, in order of time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tabular/source.hpp>
#include <vector>

namespace riffle::streams {

struct Reading {
  double time;
  double value;
};

/// Reads the files of one workload, and checks that they keep time in the same way.
class Loader {
 public:
  std::string time_column;
  std::string value_column;

  /// One reading for each time. Of several, the last in the file counts.
  std::vector<Reading> load(const tabular::Source& source);

  /// Whether the times are dates, in seconds since 1970, and not plain numbers.
  bool dated() const { return dated_.value_or(false); }

 private:
  double time_of(const Value& cell, const tabular::Source& source, std::int64_t line);

  std::optional<bool> dated_;
};

/// Interpolated between the two nearest readings, as NumPy and R do. NaN if there are none.
double quantile_of(const std::vector<Reading>& readings, double share);

/// Each file's name without its suffixes, and with as many folders as it takes to tell them apart.
std::vector<std::string> stream_names(const std::vector<std::string>& paths);

}  // namespace riffle::streams
