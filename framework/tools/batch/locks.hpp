// How the batches that share a folder take turns. The locks are bytes of one file, and the system
// frees them when their process ends, however it ends. On a file system without locks, every
// request is granted: a run may then be done twice, but no log is damaged.
#pragma once

#include <string>

#include "batch/folder.hpp"
#include "process/process.hpp"

namespace riffle::host {

/// At most one in a process.
class FolderLocks {
 public:
  explicit FolderLocks(const BatchFolder& folder);

  /// Waits while another batch is entering. True if no other process uses the folder, and then none
  /// can until share().
  bool enter();
  /// Marks the folder as in use for as long as this object lives, and lets others enter.
  void share();

  /// False if another process is doing that run.
  bool claim(const std::string& id);
  void release(const std::string& id);

 private:
  bool set(int command, int type, off_t byte);

  Descriptor file_;
};

}  // namespace riffle::host
