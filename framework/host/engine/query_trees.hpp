// Turns the queries' formulas into terms: names resolved, other queries and guards written out, and
// negations moved to the leaves.
#pragma once

#include "engine/problem.hpp"

namespace riffle::host {

/// The terms of each query, or none for a conjunction. It also lists each formula's filters in its
/// Query. The problem's guards must be linked. Throws an InputError for a mistake in a formula.
std::vector<std::vector<riffle_term>> compile_formulas(Problem& problem);

}  // namespace riffle::host
