// Keeps what users' code prints off standard output, which may be carrying the answers.
#pragma once

#include <cstdio>
#include <streambuf>
#include <thread>

namespace riffle::python {

/// Native code prints through C's stream or C++'s, and child processes through the descriptor. All
/// three lead to standard error while anyone has diverted them. Python's lock guards this.
class Output {
 public:
  /// The one that all plugins share.
  static Output& shared();

  /// For a guest in someone else's program: nothing is diverted.
  void leave_alone() { left_alone_ = true; }
  /// While the host's thread runs Python.
  void divert();
  void restore();
  /// While other threads may run Python. What this one prints through C's stream still gets out,
  /// since the host goes on, and may end before they do.
  void divert_other_threads();
  void restore_other_threads();

 private:
  void count(int& holders, int change);

  bool left_alone_ = false;
  int scopes_ = 0;
  int threaded_ = 0;
  int real_descriptor_ = -1;
  std::FILE* real_c_stream_ = nullptr;
  std::streambuf* real_cpp_stream_ = nullptr;
  std::FILE* by_thread_ = nullptr;
  std::thread::id host_thread_;
};

}  // namespace riffle::python
