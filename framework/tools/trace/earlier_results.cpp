#include "trace/earlier_results.hpp"

namespace riffle::host {

std::vector<TraceErrors> find_errors(const EarlierTrace& trace, const Problem& problem) {
  std::vector<TraceErrors> found;
  for (const bool is_feature : {true, false}) {
    const std::size_t width = is_feature ? problem.features.size() : problem.filters.size();
    ItemRows<std::uint8_t> outcomes(
        trace, is_feature ? "/feature_outcomes/outcome" : "/filter_outcomes/outcome", width);
    std::vector<TraceErrors> each(width);
    std::vector<std::int64_t> in_a_row(width);
    for (std::int64_t item = 0; item < trace.items(); ++item) {
      for (std::size_t index = 0; index < width; ++index) {
        const std::uint8_t outcome = outcomes.at(item, index);
        if (outcome < RIFFLE_ERROR) in_a_row[index] = 0;
        if (outcome != RIFFLE_ERROR) continue;
        TraceErrors& own = each[index];
        if (own.count == 0) own = {is_feature, static_cast<int>(index), 0, item};
        ++own.count;
        own.most_in_a_row = std::max(own.most_in_a_row, ++in_a_row[index]);
      }
    }
    std::ranges::copy_if(each, std::back_inserter(found), &TraceErrors::count);
  }
  return found;
}

EarlierResults::Outcomes::Outcomes(const EarlierTrace& trace, const std::string& kind,
                                   std::size_t width)
    : outcome(trace, "/" + kind + "_outcomes/outcome", width),
      cost(trace, "/" + kind + "_outcomes/cost", width) {}

EarlierResults::EarlierResults(const EarlierTrace& trace, const Problem& problem)
    : trace_(trace),
      problem_(problem),
      filters_(trace, "filter", problem.filters.size()),
      features_(trace, "feature", problem.features.size()),
      types_(trace, "/feature_values/type", problem.features.size()),
      integers_(trace, "/feature_values/integer", problem.features.size()),
      reals_(trace, "/feature_values/real", problem.features.size()),
      text_stops_(trace, "/feature_values/text_stop", problem.features.size()),
      exact_stops_(trace, "/feature_exact_values/exact_stop", problem.features.size()),
      has_exact_forms_(trace.has("/feature_exact_values")) {}

void EarlierResults::hand_to(ItemState& item) {
  for (int index = 0; index < std::ssize(problem_.features); ++index) {
    if (hand_over(features_, problem_.features[index], index, item, item.features[index]))
      item.values[index] = value(item.raw.index, index);
  }
  for (int index = 0; index < problem_.filter_count(); ++index)
    hand_over(filters_, problem_.filters[index], index, item, item.filters[index]);
}

bool EarlierResults::hand_over(Outcomes& table, const Chargeable& spec, int index, ItemState& item,
                               ItemState::Known& known) {
  const std::int64_t row = item.raw.index;
  const std::uint8_t outcome = table.outcome.at(row, index);
  if (outcome >= RIFFLE_ERROR) return false;
  known = {row, {outcome, spec.stated_cost ? *spec.stated_cost : table.cost.at(row, index)}};
  return true;
}

KeptValue EarlierResults::value(std::int64_t item, int feature) {
  return {
      {types_.at(item, feature), integers_.at(item, feature), reals_.at(item, feature), nullptr, 0},
      bytes(text_stops_, "/feature_text/byte", item, feature),
      has_exact_forms_ ? bytes(exact_stops_, "/feature_exact/byte", item, feature) : ""};
}

std::string EarlierResults::bytes(ItemRows<std::int64_t>& stops, const char* dataset,
                                  std::int64_t item, int feature) const {
  const std::int64_t stop = stops.at(item, feature);
  std::int64_t start = 0;
  if (feature > 0) {
    start = stops.at(item, feature - 1);
  } else if (item > 0) {
    start = stops.at(item - 1, problem_.features.size() - 1);
  }
  if (stop < start) trace_.refuse("is damaged (a value ends before it starts)");
  std::string found(stop - start, '\0');
  if (stop > start) trace_.read(dataset, H5T_NATIVE_UINT8, 0, start, stop - start, found.data());
  return found;
}

}  // namespace riffle::host
