// Buffered output whose reader may stall, as a pager does. Only drain() ever waits for it, so the
// run can still commit its log and heed a signal.
#pragma once

#include <atomic>
#include <boost/core/noncopyable.hpp>
#include <functional>
#include <string>
#include <string_view>

#include "support/descriptor.hpp"

namespace riffle::host {

class PatientOutput : boost::noncopyable {
 public:
  /// "-" is standard output. `contents` names what is written, for messages.
  PatientOutput(std::string_view contents, const std::string& path, const std::atomic<bool>& stop);
  ~PatientOutput();

  void add(std::string_view lines);
  /// Calls `waiting` ten times a second while the reader stalls. Returns false if it gave up: the
  /// run was told to stop, and the reader has taken nothing for half a second.
  bool drain(const std::function<void()>& waiting = [] {});

 private:
  /// Writes what fits within so many milliseconds of waiting, and returns whether any did.
  bool write_some(int milliseconds);

  std::string name_;
  const std::atomic<bool>& stop_;
  Descriptor file_;
  bool is_regular_ = false;
  std::string buffer_;
  std::size_t written_ = 0;  ///< of the buffer
  int stalls_since_stop_ = 0;
};

}  // namespace riffle::host
