// The cheapest set of an item's evaluations that gives the same answers.
#pragma once

#include <cstdint>
#include <vector>

#include "explain/bill.hpp"

namespace riffle::host {

/// The problem is a weighted set cover, and NP-hard. The search stops after looking at so many
/// entries of the demands; a count and not a time, so that every machine gives the same proof.
inline constexpr std::int64_t kProofSearchLimit = 20'000'000;

struct Proof {
  std::vector<bool> pays;  ///< for each line of the bill
  double cost = 0;
  bool exact = true;    ///< false if the search stopped at its limit
  double at_least = 0;  ///< no proof costs less
};

/// It has a step from each of `demands`, and pays for all that those steps need.
Proof cheapest_proof(const Bill& bill, std::vector<std::vector<int>> demands);
/// For formulas, given each query's answer.
Proof cheapest_proof(const Bill& bill, const LoggedItem& item,
                     std::span<const std::uint8_t> answers);

}  // namespace riffle::host
