#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "riffle/batch.hpp"
#include "riffle/item.hpp"
#include "riffle/plugin.hpp"

namespace riffle {

/// A filter that a workload brings, and evaluates itself.
struct FilterSpec {
  std::string name;
  double cost = kUnknown;            ///< unknown: reported with Result::costing, or else measured
  double selectivity = kUnknown;     ///< the starting selectivity, if strategies are to be told one
  std::vector<int> guards{};         ///< filters added before open returns
  std::vector<int> features{};       ///< features added earlier
  bool selectivity_is_firm = false;  ///< it counts as the experiment's, so calibration leaves it
};

/// How a workload describes its stream. These calls belong in Workload::open.
class Setup : public Context {
 public:
  using Context::Context;

  void columns(std::vector<Column> columns) const {
    ArrowSchema schema = detail::export_schema(std::move(columns));
    this->columns(&schema);
  }
  /// Takes over a schema that Arrow exported.
  void columns(ArrowSchema* exported) const { setup().set_schema(setup().context, exported); }
  /// The number of items, for the progress bar.
  void length(std::int64_t items) const { setup().set_length(setup().context, items); }
  /// The workload overrides true_selectivity.
  void knows_truth() const { setup().set_flags(setup().context, RIFFLE_KNOWS_TRUTH); }
  /// Each batch says which queries apply to each row.
  void selects_queries() const { setup().set_flags(setup().context, RIFFLE_SELECTS_QUERIES); }
  /// The workload marks the ends of windows, for an [overload] that has no `window` of its own.
  void ends_windows() const { setup().set_flags(setup().context, RIFFLE_ENDS_WINDOWS); }
  /// Whether the experiment has [queries], which replace the workload's.
  bool has_user_queries() const { return setup().has_user_queries != 0; }

  /// Each of these returns the new index.
  int add_feature(const std::string& name, double cost = kUnknown) const {
    return setup().add_feature(setup().context, name.c_str(), cost);
  }
  int add_filter(const FilterSpec& filter) const {
    const riffle_filter_spec raw{sizeof raw,
                                 filter.name.c_str(),
                                 filter.cost,
                                 filter.selectivity,
                                 filter.guards.data(),
                                 static_cast<std::int32_t>(filter.guards.size()),
                                 filter.features.data(),
                                 static_cast<std::int32_t>(filter.features.size()),
                                 filter.selectivity_is_firm ? 1 : 0};
    return setup().add_filter(setup().context, &raw);
  }
  int add_query(const std::string& name, std::span<const int> filters) const {
    return setup().add_query(setup().context, name.c_str(), filters.data(),
                             static_cast<std::int32_t>(filters.size()));
  }
  /// A query such as "(a or b) and not c", for the items from `from` to `until - 1`.
  int add_formula(const std::string& name, const std::string& formula, std::int64_t from = 0,
                  std::int64_t until = INT64_MAX) const {
    if (setup().size <= offsetof(riffle_setup_service, add_formula))
      throw BadInput("formulas need a newer Riffle");
    return setup().add_formula(setup().context, name.c_str(), formula.c_str(), from, until);
  }

 private:
  const riffle_setup_service& setup() const {
    return service<riffle_setup_service>(RIFFLE_SETUP_SERVICE);
  }
};

/// What are the items? A workload may also bring its own filters and queries.
class Workload : public Plugin {
 public:
  using Role = Workload;
  using RoleContext = Setup;
  static constexpr int kRole = RIFFLE_WORKLOAD;

  /// Before any work: describe the stream, and refuse bad input. A batch opens every cell once
  /// just to check it, so leave slow reading to next() where that is possible.
  virtual void open(Setup& setup) = 0;
  /// The host may hold several batches and take their items in any order, so attach to a batch
  /// what its items need.
  virtual Batch next(Context& context) = 0;

  /// For a workload that adds filters.
  virtual Result evaluate(int /*filter*/, const Item& /*item*/) {
    throw std::logic_error("it adds filters but does not override evaluate");
  }
  /// For a workload that adds features.
  virtual Result compute(int /*feature*/, const Item& /*item*/) {
    throw std::logic_error("it adds features but does not override compute");
  }
  /// For a workload that knows the truth. Only oracles are told.
  virtual double true_selectivity(int /*filter*/, const Item& /*item*/) { return kUnknown; }

  template <class T>
  static const riffle_workload_functions* functions() {
    using Self = detail::Instance<T>;
    static constexpr riffle_workload_functions table{
        sizeof(riffle_workload_functions),
        [](void* self) { Self::call(self, [](Workload& p, Setup& setup) { p.open(setup); }); },
        [](void* self, riffle_batch* batch) {
          return Self::call(self,
                            [&](Workload& p, Setup& setup) { return p.next(setup).write(*batch); });
        },
        [](void* self, std::int32_t filter, const riffle_item* item, riffle_result* result) {
          Self::call(self, [&](Workload& p, Setup&) {
            p.evaluate(filter, Item(item)).write(*result, p.error_text_);
          });
        },
        [](void* self, std::int32_t feature, const riffle_item* item, riffle_result* result) {
          Self::call(self, [&](Workload& p, Setup&) {
            p.compute(feature, Item(item)).write(*result, p.error_text_);
          });
        },
        [](void* self, std::int32_t filter, const riffle_item* item) {
          return Self::call(
              self, [&](Workload& p, Setup&) { return p.true_selectivity(filter, Item(item)); });
        }};
    return &table;
  }

 private:
  std::string error_text_;
};

}  // namespace riffle
