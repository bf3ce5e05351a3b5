#include "engine/problem.hpp"

#include "experiment/formula.hpp"

namespace riffle::host {

Lists::Lists(const std::vector<std::vector<std::int32_t>>& lists) {
  for (const std::vector<std::int32_t>& list : lists) {
    values_.insert(values_.end(), list.begin(), list.end());
    offsets_.push_back(static_cast<std::int32_t>(values_.size()));
  }
}

Lists Lists::inverted(int count) const {
  std::vector<std::vector<std::int32_t>> holders(count);
  for (int index = 0; index < size(); ++index) {
    for (const int value : (*this)[index]) holders[value].push_back(index);
  }
  return Lists(holders);
}

std::string Problem::formula_of(int query) const {
  if (const auto& written = queries[query].formula) return *written;
  std::string text;
  for (const int filter : queries[query].filters)
    text += (text.empty() ? "" : " and ") + spelled_name(filters[filter].name);
  return text;
}

}  // namespace riffle::host
