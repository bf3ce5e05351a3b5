// What the calls of one filter or feature cost: expected before an attempt, and charged after it.
#pragma once

#include "engine/call.hpp"
#include "engine/till.hpp"

namespace riffle::host {

class CallPrices {
 public:
  CallPrices(Till& till, const FilterPort& port, const Chargeable& spec,
             const CallSettings& settings)
      : till_(till), port_(port), spec_(spec), settings_(settings) {}

  bool is_known() const { return spec_.cost_is_given() || dearest_; }
  double expected(const Call& call, const Call::Part& part) const;

  /// Spends what the attempt cost, and adds that to its call.
  void charge(Call& call, const Attempt& attempt, std::vector<Reply>& replies, double seconds,
              bool is_done);
  /// Gives each reply an equal share of the attempt's cost, which it returns without the overhead.
  double share_out(const Attempt& attempt, std::vector<Reply>& replies, double seconds);
  void note_remembered(const Reply& reply);
  /// Of a call that has finished.
  double total(const Call& call) const;

 private:
  Till& till_;
  const FilterPort& port_;
  const Chargeable& spec_;
  const CallSettings& settings_;
  std::optional<double> dearest_;  ///< the most that an item has cost, if that is not given
  bool has_reported_cost_ = false;
  bool has_answered_ = false;
};

}  // namespace riffle::host
