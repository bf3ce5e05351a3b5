// A row of a text file, before its cells are interpreted.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace riffle::tabular {

struct Cell {
  std::string text;
  bool quoted = false;  ///< tells an empty text from no value
};

struct Record {
  std::vector<Cell> cells;
  std::int64_t line = 0;  ///< where it starts, counting from 1
};

/// Thrown by code that knows what is wrong but not where. Its caller adds the file and the line.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace riffle::tabular
