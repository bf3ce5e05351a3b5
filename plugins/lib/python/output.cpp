#include "python/output.hpp"

#include <fcntl.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <iostream>
#include <system_error>

namespace riffle::python {

Output& Output::shared() {
  static auto& output = pybind11::get_or_create_shared_data<Output>("riffle.output");
  return output;
}

void Output::divert() { count(scopes_, 1); }
void Output::restore() { count(scopes_, -1); }

void Output::divert_other_threads() {
  if (by_thread_ == nullptr) {
    cookie_io_functions_t functions{};
    functions.write = [](void* cookie, const char* bytes, std::size_t size) -> ssize_t {
      const auto& self = *static_cast<const Output*>(cookie);
      const bool is_host = std::this_thread::get_id() == self.host_thread_;
      return std::max<ssize_t>(write(is_host ? self.real_descriptor_ : STDERR_FILENO, bytes, size),
                               0);
    };
    host_thread_ = std::this_thread::get_id();
    by_thread_ = fopencookie(this, "w", functions);
    if (by_thread_ == nullptr) throw std::system_error(errno, std::generic_category());
    std::setvbuf(by_thread_, nullptr, _IONBF, 0);  // so that the thread that prints also writes
  }
  count(threaded_, 1);
}

void Output::restore_other_threads() { count(threaded_, -1); }

void Output::count(int& holders, int change) {
  if (left_alone_) return;
  if (scopes_ + threaded_ == 0) {
    if (real_descriptor_ < 0)
      real_descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (real_descriptor_ >= 0) dup2(STDERR_FILENO, STDOUT_FILENO);
    real_c_stream_ = stdout;
    real_cpp_stream_ = std::cout.rdbuf(std::cerr.rdbuf());
  }
  holders += change;
  if (scopes_ + threaded_ > 0) {
    stdout = scopes_ > 0 ? stderr : by_thread_;
    return;
  }
  if (real_descriptor_ >= 0) dup2(real_descriptor_, STDOUT_FILENO);
  stdout = real_c_stream_;
  std::cout.rdbuf(real_cpp_stream_);
}

}  // namespace riffle::python
