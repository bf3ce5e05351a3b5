// What `riffle batch` shares with the hidden commands that it starts.
#pragma once

#include <atomic>

namespace riffle::cli {

/// As catch_stop_signals, but a second signal does not end the process. Slurm and `timeout` signal
/// a process both by itself and with its group, and its log must still be closed.
const std::atomic<bool>& catch_repeated_stop_signals();

}  // namespace riffle::cli
