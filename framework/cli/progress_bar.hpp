// A line of progress on standard error, if that is a terminal.
#pragma once

#include <boost/core/noncopyable.hpp>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace riffle::cli {

class ProgressBar : boost::noncopyable {
 public:
  /// `unit` is a plural, such as "items". Without a total it shows a count and the time.
  ProgressBar(std::optional<std::int64_t> total, std::string unit);
  ~ProgressBar() { clear(); }

  /// Cheap to call often: it redraws at most ten times a second.
  void update(std::int64_t done, const std::string& note = "");
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<std::int64_t> total_;
  std::string unit_;
  bool on_terminal_;
  bool drawn_ = false;
  Clock::time_point started_ = Clock::now();
  Clock::time_point last_drawn_ = started_;
};

}  // namespace riffle::cli
