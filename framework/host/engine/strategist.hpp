// A plugin of a strategy in a run, with the services that it may use and their rules.
#pragma once

#include <array>

#include "engine/books.hpp"
#include "engine/field_access.hpp"

namespace riffle::host {

/// As /decisions spells them, indexed by RIFFLE_ALL_CHANGED and the other kinds.
inline constexpr std::array kSignalNames = {"all-changed", "changed", "suspect", "cleared"};

class Strategist : boost::noncopyable {
 public:
  /// Creates the plugin.
  Strategist(Instance& plugin, Books& books, const std::vector<int>& visible_columns);

  /// Throws unless the index is a filter's. `doing` is a verb for the message.
  void require_filter(int filter, const char* doing) const;

  Instance& plugin;
  const riffle_strategy_functions hooks;  ///< none for a shedder, whose table differs
  std::array<std::int64_t, kSignalNames.size()> signals_raised{};

 private:
  template <class Body>
  static auto serve(void* context, Body body);
  void offer_strategy_service();
  void offer_oracle_service();
  void signal(const riffle_signal& signal);
  void decide(std::string_view kind, int filter, double statistic, double threshold, double value);
  void require_updater() const;
  void check_estimate(const char* what, int filter, double value, double max) const;
  void require_within(const char* what, const Chargeable& of, double value, double max) const;
  void set_feature_cost(int feature, double value);
  ItemState& require_item() const;
  std::uint8_t peek(ItemState& item, int filter, double& own_cost);

  Books& books_;
  FieldAccess fields_;
  riffle_strategy_service strategy_{};
  riffle_oracle_service oracle_{};
};

}  // namespace riffle::host
