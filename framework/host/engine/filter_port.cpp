#include "engine/filter_port.hpp"

#include <cmath>
#include <set>

#include "support/sha256.hpp"

namespace riffle::host {
namespace {

Reply kept(const riffle_result& result) {
  Reply reply;
  // Whatever is out of range stays so, for require_valid.
  reply.charge = {static_cast<std::uint8_t>(std::min<std::uint32_t>(result.outcome, UINT8_MAX)),
                  result.cost};
  reply.reports_cost = result.has_cost != 0;
  reply.value.keep(result);
  if (result.message != nullptr) reply.message = result.message;
  return reply;
}

void name_files_by_contents(Node& node, const std::set<std::filesystem::path>& files) {
  if (files.contains(node.text)) node.text = remembered_sha256(node.text);
  for (Node& child : node.children) name_files_by_contents(child, files);
}

}  // namespace

FilterPort::FilterPort(const Stream& stream, bool is_feature, int index)
    : plugin_(stream.workload()),
      is_feature_(is_feature),
      index_(index),
      workloads_function_(is_feature ? stream.functions().compute : stream.functions().evaluate) {}

FilterPort::FilterPort(Instance& plugin, bool is_feature, const std::optional<CallSettings>& calls,
                       const Columns& columns, std::span<const Chargeable> features)
    : plugin_(plugin),
      is_feature_(is_feature),
      functions_(plugin.functions<riffle_filter_functions>()),
      calls_(calls) {
  if (is_feature && functions_.compute == nullptr)
    plugin.refuse("it only passes or fails an item, and gives no value; move it to [filters]");
  const CallSettings settings = calls.value_or(CallSettings());
  service_.size = sizeof service_;
  service_.context = this;
  service_.batch = settings.batch;
  service_.threaded = settings.needs_threads() ? 1 : 0;
  service_.timeout = settings.timeout;
  service_.define = [](void* context, const char* bytes, std::int64_t length) {
    auto& self = *static_cast<FilterPort*>(context);
    self.plugin_.serve([&] { self.definition_.emplace(bytes, length); });
  };
  plugin.offer(RIFFLE_CALLS_SERVICE, &service_);
  fields_.emplace(plugin, columns, columns.whole(), subject_);
  try {
    fields_->open_filter(features);
  } catch (...) {
    plugin.destroy();  // before its services go
    throw;
  }
}

FilterPort::~FilterPort() {
  if (fields_) plugin_.destroy();
}

std::unique_ptr<FilterPort> FilterPort::twin(int number,
                                             std::span<const Chargeable> features) const {
  auto instance = std::make_unique<Instance>(plugin_, number);
  auto port =
      std::make_unique<FilterPort>(*instance, is_feature_, calls_, fields_->columns(), features);
  port->owned_ = std::move(instance);
  port->start();
  return port;
}

std::vector<Reply> FilterPort::run_all(std::span<const ItemFields> items) {
  std::vector<riffle_result> results(items.size());
  for (riffle_result& result : results) result.size = sizeof result;
  std::vector<Reply> replies;
  if (!takes_batches()) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      run(items[i], results[i]);
      replies.push_back(kept(results[i]));
    }
    return replies;
  }
  std::vector<const riffle_item*> raw_items;
  std::vector<riffle_result*> raw_results;
  for (const ItemFields& item : items) raw_items.push_back(&item.raw);
  for (riffle_result& result : results) raw_results.push_back(&result);
  fields_->offer_batch(items);
  plugin_.call(batch_function(), static_cast<std::int32_t>(items.size()), raw_items.data(),
               raw_results.data());
  fields_->offer_batch({});
  std::ranges::transform(results, std::back_inserter(replies), kept);
  return replies;
}

void FilterPort::refuse_result(double cost, const Chargeable& spec, std::int64_t item) const {
  if (!spec.cost_is_given() && (!std::isfinite(cost) || cost < 0)) {
    plugin_.fail(
        fmt::format("it reported the cost {} for \"{}\" at item {}", cost, spec.name, item));
  }
  plugin_.fail(
      fmt::format("it gave \"{}\" an outcome that is not true, false or error", spec.name));
}

std::string FilterPort::definition() const {
  const LoadedPlugin& loaded = *plugin_.use().plugin;
  std::string text = fmt::format("{} {} {}\n", is_feature_ ? "feature" : "filter", loaded.name(),
                                 definition_.value_or(""));
  if (definition_) return sha256(text);
  const std::set files(plugin_.input_files().begin(), plugin_.input_files().end());
  Node arguments = plugin_.use().arguments;
  name_files_by_contents(arguments, files);
  text += loaded.hash() + arguments.to_inline();
  for (const std::filesystem::path& file : files) text += remembered_sha256(file);
  return sha256(text);
}

}  // namespace riffle::host
