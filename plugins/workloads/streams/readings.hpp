// One stream's readings, in order of time.
#pragma once

#include <algorithm>
#include <filesystem>
#include <set>
#include <tabular/dates.hpp>
#include <tabular/numbers.hpp>
#include <tabular/reader.hpp>
#include <tabular/text.hpp>

#include "time.hpp"

namespace riffle::streams {

using tabular::quote;

struct Reading {
  Time time;
  double value;
};

/// Reads the files of one workload, and checks that they keep time in the same way.
class Loader {
 public:
  std::string time_column;
  std::string value_column;

  /// One reading for each time. Of several, the last in the file counts.
  std::vector<Reading> load(const tabular::Source& source) {
    const auto reader = tabular::open_table(source);
    const int time = tabular::find_column(source, reader->columns(), time_column, "time");
    const int value = tabular::find_column(source, reader->columns(), value_column, "value");
    reader->select({time, value});

    std::vector<Reading> readings;
    while (reader->next(tabular::kForever) == tabular::Read::Ready) {
      const Value cell = reader->cell(value);
      const std::optional<double> number = cell.number();
      if (!number) {
        if (cell.text().empty() || tabular::is_missing_mark(cell.text())) continue;  // a gap
        source.refuse(reader->line(), quote(cell.text()) + " in column " + quote(value_column) +
                                          " is not a number; mend it, or add it to \"missing\"");
      }
      readings.push_back({time_of(*reader, time, source), *number});
    }
    if (readings.empty()) source.warn(0, "it has no reading, so its filter is always false");
    return last_of_each_time(std::move(readings), source);
  }

  /// Whether the times are dates, in seconds since 1970, and not plain numbers.
  bool dated() const { return dated_.value_or(false); }

 private:
  Time time_of(tabular::Reader& reader, int column, const tabular::Source& source) {
    const std::int64_t line = reader.line();
    const Value cell = reader.cell(column);
    const ExactValue exact = reader.exact(column);
    const tabular::Date date = tabular::parse_date(cell.text());
    const bool dated = date && !date.ambiguous();
    std::optional<Time> time = dated ? Time::of(date.moment()) : Time::of_number(cell);
    if (exact.kind() == ExactValue::Kind::Duration || exact.kind() == ExactValue::Kind::TimeOfDay)
      time = Time::of(exact.time());
    if (!time) {
      source.refuse(
          line, quote(cell.text()) + " in column " + quote(time_column) +
                    " is not a time; write it like 2024-01-31 08:00:00, or as a number below 2^63");
    }
    if (dated_.value_or(dated) != dated) {
      source.refuse(line,
                    std::string("this time is a ") + (dated ? "date" : "number") +
                        ", but earlier ones are not; write all the streams' times in one way");
    }
    dated_ = dated;
    return *time;
  }

  static std::vector<Reading> last_of_each_time(std::vector<Reading> readings,
                                                const tabular::Source& source) {
    std::ranges::stable_sort(readings, {}, &Reading::time);
    std::size_t kept = 0;
    std::int64_t conflicts = 0;
    for (const Reading reading : readings) {
      if (kept > 0 && readings[kept - 1].time == reading.time) {
        conflicts += readings[--kept].value != reading.value ? 1 : 0;
      }
      readings[kept++] = reading;
    }
    if (conflicts > 0) {
      source.warn(0, "rows that repeat a time with another value: " + std::to_string(conflicts) +
                         "; the last in the file counts");
    }
    readings.resize(kept);
    readings.shrink_to_fit();
    return readings;
  }

  std::optional<bool> dated_;
};

/// Interpolated between the two nearest readings, as NumPy and R do. NaN if there are none.
inline double quantile_of(const std::vector<Reading>& readings, double share) {
  if (readings.empty()) return kUnknown;
  std::vector<double> values(readings.size());
  std::ranges::transform(readings, values.begin(), &Reading::value);
  const double rank = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(rank);
  std::ranges::nth_element(values, below);
  if (rank == std::floor(rank)) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), rank - std::floor(rank));
}

/// Each file's name without its suffixes, and with as many folders as it takes to tell them apart.
inline std::vector<std::string> stream_names(const std::vector<std::string>& paths) {
  std::vector<std::filesystem::path> folders;
  std::vector<std::string> names;
  for (std::filesystem::path path : paths) {
    if (tabular::is_any_of(path.extension().string(), {".gz", ".zst", ".bz2"}))
      path.replace_extension();
    folders.push_back(path.parent_path());
    names.push_back(path.stem().string());
  }
  while (true) {
    std::set<std::string> seen;
    const auto repeated =
        std::ranges::find_if(names, [&](const auto& name) { return !seen.insert(name).second; });
    if (repeated == names.end()) return names;
    const std::string& path = paths[repeated - names.begin()];
    if (!folders[repeated - names.begin()].has_filename()) {
      throw BadInput(
          path + " would give its filter the name of another file's; list each stream once",
          "paths");
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      names[i] = (folders[i].filename() / names[i]).string();
      folders[i] = folders[i].parent_path();
    }
  }
}

}  // namespace riffle::streams
