#include "cli/progress_bar.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

namespace riffle::cli {
namespace {

std::string clock_time(double seconds) {
  const auto whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar(std::optional<std::int64_t> total, std::string unit)
    : total_(total), unit_(std::move(unit)), on_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::update(std::int64_t done, const std::string& note) {
  const std::size_t width = note.empty() ? 24 : 8;
  if (!on_terminal_) return;
  const Clock::time_point now = Clock::now();
  if (drawn_ && now - last_drawn_ < std::chrono::milliseconds(100)) return;
  const double elapsed = std::chrono::duration<double>(now - started_).count();

  std::string line = fmt::format("{} {} in {}", done, unit_, clock_time(elapsed));
  if (total_ && *total_ > 0) {
    const double share = std::min(1.0, static_cast<double>(done) / static_cast<double>(*total_));
    line = fmt::format("[{:<{}}] {:3.0f}%  {}/{} {}",
                       std::string(static_cast<std::size_t>(share * width), '#'), width,
                       100 * share, done, *total_, unit_);
    if (done > 0) line += fmt::format(", {} left", clock_time(elapsed * (1 - share) / share));
  }
  if (!note.empty()) line += "; " + note;
  std::fputs(("\r" + line.substr(0, terminal_width() - 1) + "\033[K").c_str(), stderr);
  drawn_ = true;
  last_drawn_ = now;
}

void ProgressBar::clear() {
  if (drawn_) std::fputs("\r\033[K", stderr);
  drawn_ = false;
}

}  // namespace riffle::cli
