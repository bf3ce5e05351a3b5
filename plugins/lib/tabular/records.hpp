// The rows of a text file, in whichever format.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "record.hpp"
#include "text_input.hpp"

namespace riffle::tabular {

/// How much of a file's start is read ahead to learn its columns and their spelling.
inline constexpr std::size_t kSampleRows = 1000;
inline constexpr std::size_t kSampleBytes = std::size_t{1} << 20;

class Records {
 public:
  virtual ~Records() = default;

  virtual const std::vector<std::string>& names() const = 0;
  /// Gives the record one cell for each name.
  virtual Read next(Record& record, Deadline deadline) = 0;
  /// The delimiter hints at the decimal mark. JSON has none.
  virtual std::optional<char> delimiter() const = 0;
};

std::unique_ptr<Records> csv_records(const Source& source, std::unique_ptr<TextInput> input);
std::unique_ptr<Records> json_records(const Source& source, std::unique_ptr<TextInput> input);

}  // namespace riffle::tabular
