// Reads an experiment's [overload].
#pragma once

#include "experiment/overload_settings.hpp"

namespace riffle::host {

/// Checks the section, and fills its defaults in.
OverloadSettings read_overload(Node& section);

}  // namespace riffle::host
