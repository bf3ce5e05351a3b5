#include "run/recall_estimate.hpp"

#include <boost/math/special_functions/gamma.hpp>

namespace riffle::host {
namespace {

constexpr double kTail = 0.025;

double gamma_quantile(double mean, double variance, double share) {
  if (mean <= 0) return 0;
  return variance / mean * boost::math::gamma_p_inv(mean * mean / variance, share);
}

/// Each match that won its toss stands for a geometric number that lost it. Their sum gets the
/// gamma interval of Fay and Feuer (1997), whose upper end allows for one more at the least chance.
RecallEstimate estimate_of(const SkipTally& tally) {
  const auto recall_after = [&](double lost) {
    const double missed = std::clamp(lost - static_cast<double>(tally.proved_anyway), 0.0,
                                     static_cast<double>(tally.skips));
    const auto found = static_cast<double>(tally.matches);
    return missed > 0 ? found / (found + missed) : 1;
  };
  const double unseen = (1 - tally.least_chance) / tally.least_chance;
  const double most = gamma_quantile(tally.lost + unseen,
                                     tally.lost_variance + unseen / tally.least_chance, 1 - kTail);
  return {.answers = tally.answers,
          .skips = tally.skips,
          .matches = tally.matches,
          .recall = tally.matches == 0 && tally.skips > 0 ? kUnknown : recall_after(tally.lost),
          .low = recall_after(std::ceil(most)),
          .high = recall_after(std::floor(gamma_quantile(tally.lost, tally.lost_variance, kTail)))};
}

void add(SkipTally& sum, const SkipTally& tally) {
  sum.answers += tally.answers;
  sum.skips += tally.skips;
  sum.matches += tally.matches;
  sum.proved_anyway += tally.proved_anyway;
  sum.lost += tally.lost;
  sum.lost_variance += tally.lost_variance;
  sum.least_chance = std::min(sum.least_chance, tally.least_chance);
}

}  // namespace

std::vector<RecallEstimate> estimate_recalls(const PromiseKeeper& keeper, bool has_gate) {
  const PromiseSettings& promise = keeper.promise();
  std::vector<RecallEstimate> estimates;
  SkipTally sum;
  for (int query = 0; const SkipTally& tally : keeper.tallies()) {
    RecallEstimate& own = estimates.emplace_back(estimate_of(tally));
    own.query = query++;
    own.too_rare =
        has_gate && !keeper.was_open(own.query) && !keeper.account_of(own.query).bears_a_skip();
    if (promise.pooled) {
      // One that is hardly ever answered has no evidence of its misses, only a wide interval.
      own.starved = own.high < promise.recall || own.low < promise.recall / 2;
    } else {
      own.guaranteed = keeper.account_of(own.query).guaranteed_recall(tally.skips);
    }
    add(sum, tally);
  }
  RecallEstimate all = estimate_of(sum);
  all.too_rare = std::ranges::all_of(estimates, &RecallEstimate::too_rare);
  if (promise.pooled) {
    all.guaranteed = keeper.account_of(0).guaranteed_recall(sum.skips);
  } else {
    // An item's queries share a coin, so their estimates are too dependent for this interval.
    if (estimates.size() > 1 && sum.skips > 0) all.low = all.high = kUnknown;
  }
  estimates.push_back(all);
  return estimates;
}

}  // namespace riffle::host
