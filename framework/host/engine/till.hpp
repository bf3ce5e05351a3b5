// What evaluations are charged, and what of that was really spent against the `budget`.
#pragma once

#include <cmath>

#include "engine/channel.hpp"
#include "engine/columns.hpp"
#include "engine/problem.hpp"

namespace riffle::host {

/// What is expected of a cost that is not known yet: any budget affords it, unless all is spent.
inline constexpr double kUnpriced = std::numeric_limits<double>::min();

class Till : boost::noncopyable {
 public:
  Till(const Columns& columns, Channel& channel, std::optional<double> budget)
      : columns_(columns), channel_(channel), budget_(budget.value_or(INFINITY)) {}

  /// Of a spec whose cost is stated, or in a column.
  double given_cost(const Chargeable& spec, const riffle_item& item) const {
    return spec.stated_cost ? *spec.stated_cost : column_cost(spec, item);
  }
  /// Where a cost came from decides the log's unit.
  void note_given() { any_cost_is_given_ = true; }
  void note_measured() {
    if (!std::exchange(has_measured_, true)) channel_.emit(&Sink::on_measured_cost);
  }
  bool has_measured() const { return has_measured_; }
  /// Whether every cost so far came from the clock: none is stated, in a column or reported.
  bool costs_are_seconds() const { return has_measured_ && !any_cost_is_given_; }

  bool has_budget() const { return std::isfinite(budget_); }
  /// Whether this fits in the budget, beside what the open calls are expected to cost.
  bool affords(double cost);
  /// The budget has held something back, which still waits.
  bool is_short() const { return is_short_; }
  void forget_shortage() { is_short_ = false; }
  /// For a call that opens; and when it has ended.
  void reserve(double cost);
  void release(double cost);
  bool has_reservations() const { return reservations_ > 0; }
  void spend(double cost) { spent_ += cost; }
  double left() const { return budget_ - spent_; }
  double spent() const { return spent_; }

 private:
  double column_cost(const Chargeable& spec, const riffle_item& item) const;

  const Columns& columns_;
  Channel& channel_;
  bool has_measured_ = false;
  bool any_cost_is_given_ = false;
  double budget_;
  double spent_ = 0;
  double reserved_ = 0;
  int reservations_ = 0;
  bool is_short_ = false;
};

}  // namespace riffle::host
