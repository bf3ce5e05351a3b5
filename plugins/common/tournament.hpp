// The least of many keys, kept current as single keys change.
#pragma once

#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

namespace riffle::common {

class Tournament {
 public:
  /// All keys start infinite.
  explicit Tournament(int players = 1)
      : leaves_(static_cast<int>(std::bit_ceil(static_cast<unsigned>(players)))),
        keys_(2 * leaves_, std::numeric_limits<double>::infinity()) {}

  void set(int player, double key) {
    int node = leaves_ + player;
    keys_[node] = key;
    for (; node > 1; node /= 2) keys_[node / 2] = key = std::min(key, keys_[node ^ 1]);
  }

  double key(int player) const { return keys_[leaves_ + player]; }
  double least() const { return keys_[1]; }
  /// The player with the least key. Ties go to the lowest index.
  int winner() const {
    int node = 1;
    while (node < leaves_) node = 2 * node + (keys_[2 * node] > keys_[node] ? 1 : 0);
    return node - leaves_;
  }

 private:
  int leaves_;
  std::vector<double> keys_;
};

}  // namespace riffle::common
