// Tells a first row of units, and a last row of totals, from a row of data.
#pragma once

#include <cstdint>
#include <deque>

#include "options.hpp"
#include "record.hpp"

namespace riffle::tabular {

enum class FirstRow : std::uint8_t { Data, Units, Unclear };

/// `sample` is the table's first rows.
FirstRow judge_first_row(const std::deque<Record>& sample, const Options& options);

/// "Total", or a word like it.
bool is_total_label(const Cell& cell);
/// Whether `total` is this sum, but for the rounding of what was added.
bool is_sum(double total, double sum);

}  // namespace riffle::tabular
