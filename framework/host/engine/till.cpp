#include "engine/till.hpp"

namespace riffle::host {

bool Till::affords(double cost) {
  constexpr double kRounding = 1e-9;  // so that ten calls of 0.1 fit in 1
  const double committed = spent_ + reserved_;
  const bool fits =
      cost == kUnpriced ? committed < budget_ : committed + cost <= budget_ * (1 + kRounding);
  is_short_ = is_short_ || !fits;
  return fits;
}

void Till::reserve(double cost) {
  reserved_ += cost;
  ++reservations_;
}

void Till::release(double cost) { reserved_ = --reservations_ == 0 ? 0 : reserved_ - cost; }

double Till::column_cost(const Chargeable& spec, const riffle_item& item) const {
  const Value cell(columns_.read(spec.cost_column, item));
  const std::optional<double> cost = cell.number();
  if (cost && std::isfinite(*cost) && *cost >= 0) return *cost;
  const std::string shown = cost ? fmt::format("{}", *cost) : fmt::format("\"{}\"", cell.text());
  throw InputError(spec.where,
                   fmt::format("\"{}\" takes its cost from column \"{}\", which is {} at item {}; "
                               "every cost must be a finite number of at least 0",
                               spec.name, columns_.names()[spec.cost_column],
                               cell.missing() ? "empty" : shown, item.index));
}

}  // namespace riffle::host
