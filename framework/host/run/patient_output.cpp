#include "run/patient_output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>

#include "support/errors.hpp"

namespace riffle::host {
namespace {

constexpr std::size_t kBufferBytes = 1 << 16;
constexpr int kStallMilliseconds = 100;
constexpr int kStallsAfterStop = 5;

}  // namespace

PatientOutput::PatientOutput(std::string_view contents, const std::string& path,
                             const std::atomic<bool>& stop)
    : name_(fmt::format("{} to {}", contents, path == "-" ? "standard output" : path)),
      stop_(stop),
      file_(path == "-" ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  struct stat status{};
  if (file_ < 0 || fstat(file_, &status) != 0) {
    throw InputError(
        fmt::format("cannot write {}: {}; choose another file", name_, std::strerror(errno)));
  }
  is_regular_ = S_ISREG(status.st_mode);
}

PatientOutput::~PatientOutput() {
  try {
    drain();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the run has already failed.
  }
}

void PatientOutput::add(std::string_view lines) {
  const bool fills_a_buffer =
      buffer_.size() / kBufferBytes < (buffer_.size() + lines.size()) / kBufferBytes;
  buffer_ += lines;
  while (fills_a_buffer && !buffer_.empty() && write_some(0)) {
  }
}

bool PatientOutput::drain(const std::function<void()>& waiting) {
  while (!buffer_.empty()) {
    if (stalls_since_stop_ == kStallsAfterStop) return false;
    if (write_some(kStallMilliseconds)) {
      stalls_since_stop_ = 0;
    } else if (stop_) {
      ++stalls_since_stop_;
    }
    waiting();
  }
  return true;
}

bool PatientOutput::write_some(int milliseconds) {
  std::string_view piece = std::string_view(buffer_).substr(written_);
  if (!is_regular_) {
    pollfd reader{file_, POLLOUT, 0};
    if (poll(&reader, 1, milliseconds) <= 0) return false;
    // A pipe that polls as ready takes this much without blocking. Whole lines, if they fit.
    piece = piece.substr(0, PIPE_BUF);
    if (const std::size_t end = piece.rfind('\n'); end != std::string_view::npos)
      piece = piece.substr(0, end + 1);
  }
  const ssize_t count = write(file_, piece.data(), piece.size());
  if (count < 0 && (errno == EINTR || errno == EAGAIN)) return false;
  if (count < 0)
    throw std::runtime_error(fmt::format("cannot write {}: {}", name_, std::strerror(errno)));
  written_ += count;
  if (written_ == buffer_.size()) {
    buffer_.clear();
    written_ = 0;
  }
  return true;
}

}  // namespace riffle::host
