// The `window` parameter of a plugin that may have a window of its own.
#pragma once

#include <cstdint>
#include <optional>
#include <riffle/declaration.hpp>
#include <riffle/run.hpp>

namespace riffle::common {

class WindowLength {
 public:
  void declare(Declaration& plugin) {
    plugin.param("window", items_, "Items in the sliding window; by default the experiment's")
        .at_least(1);
  }
  std::int64_t in(const Run& run) const { return items_.value_or(run.window()); }

 private:
  std::optional<std::int64_t> items_;
};

}  // namespace riffle::common
