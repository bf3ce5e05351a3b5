// A filter or feature as the host calls it: an instance of its plugin, or one of the workload's
// own.
#pragma once

#include <cmath>
#include <memory>
#include <optional>

#include "engine/field_access.hpp"

namespace riffle::host {

class FilterPort : boost::noncopyable {
 public:
  /// The workload's own, with this index in the problem.
  FilterPort(const Stream& stream, bool is_feature, int index);
  /// Opens the plugin, which may look up these features.
  FilterPort(Instance& plugin, bool is_feature, const std::optional<CallSettings>& calls,
             const Columns& columns, std::span<const Chargeable> features);
  ~FilterPort();

  /// Another instance of the plugin, opened and started, for another thread.
  std::unique_ptr<FilterPort> twin(int number, std::span<const Chargeable> features) const;

  void start() { plugin_.call(functions_.start); }
  /// What the result points to lasts until the next call.
  void run(const ItemFields& item, riffle_result& result) {
    subject_ = &item;
    if (fields_) {
      plugin_.call(is_feature_ ? functions_.compute : functions_.evaluate, &item.raw, &result);
    } else {
      plugin_.call(workloads_function_, index_, &item.raw, &result);
    }
    subject_ = nullptr;
  }
  /// In one call of the plugin if it takes batches, and else in turn.
  std::vector<Reply> run_all(std::span<const ItemFields> items);
  bool takes_batches() const { return service_.batch > 0 && batch_function() != nullptr; }
  /// Ends the run in the plugin's name unless the result is one that the host can use.
  void require_valid(int outcome, double cost, const Chargeable& spec, std::int64_t item) const {
    if (outcome < RIFFLE_FALSE || outcome > RIFFLE_ERROR || !std::isfinite(cost) || cost < 0)
        [[unlikely]]
      refuse_result(cost, spec, item);
  }

  Instance& plugin() const { return plugin_; }
  bool is_feature() const { return is_feature_; }
  /// Null for the workload's own.
  const FieldAccess* fields() const { return fields_ ? &*fields_ : nullptr; }
  /// Such an item is false without any work, and so says nothing of the filter's price or health.
  bool lacks_input(const ItemFields& item) const { return fields_ && fields_->misses_any(item); }
  /// A hash of all that decides its results, apart from the fields.
  std::string definition() const;

 private:
  void refuse_result(double cost, const Chargeable& spec, std::int64_t item) const;
  auto batch_function() const -> decltype(riffle_filter_functions::evaluate_batch) {
    return is_feature_ ? functions_.compute_batch : functions_.evaluate_batch;
  }

  std::unique_ptr<Instance> owned_;
  Instance& plugin_;
  bool is_feature_;
  int index_ = RIFFLE_NONE;
  decltype(riffle_workload_functions::evaluate) workloads_function_ = nullptr;
  riffle_filter_functions functions_{};
  std::optional<CallSettings> calls_;
  riffle_calls_service service_{};
  std::optional<std::string> definition_;
  const ItemFields* subject_ = nullptr;
  std::optional<FieldAccess> fields_;
};

inline std::string first_error_warning(const Chargeable& spec, std::int64_t item,
                                       std::string_view message) {
  return fmt::format("\"{}\" had its first error at item {}: {}", spec.name, item, message);
}

}  // namespace riffle::host
