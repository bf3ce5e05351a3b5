// An experiment's [promise].
#pragma once

#include "support/node.hpp"

namespace riffle::host {

struct PromiseSettings {
  double recall = 1;
  double confidence = 0.95;
  bool pooled = false;
};

/// Checks the section, and fills its defaults in.
PromiseSettings read_promise(Node& section);

}  // namespace riffle::host
