// A trace that an earlier recording left, opened to be continued.
#pragma once

#include <filesystem>
#include <string>

#include "store/hdf5.hpp"

namespace riffle::host {

inline constexpr const char* kTraceFormat = "riffle-trace";
inline constexpr std::int64_t kTraceFormatVersion = 1;
/// Of a trace with formulas, or with queries that come and go.
inline constexpr std::int64_t kNewestTraceFormatVersion = 2;

class EarlierTrace {
 public:
  /// This and every other function throws an InputError for a file that is not a sound trace.
  explicit EarlierTrace(std::filesystem::path path);

  std::int64_t items() const { return items_; }
  /// Root attributes; empty or -1 if absent.
  std::string text(const char* attribute) const;
  std::int64_t integer(const char* attribute) const;

  bool has(const std::string& table) const;
  /// `width` is that of a two-dimensional dataset, or 0.
  void read(const std::string& dataset, hid_t type, std::size_t width, std::int64_t start,
            std::int64_t rows, void* values) const;

  [[noreturn]] void refuse(const std::string& fault) const;

 private:
  template <class Body>
  auto checked(Body body) const;

  std::filesystem::path path_;
  h5::Handle file_;
  std::int64_t items_ = 0;
};

}  // namespace riffle::host
