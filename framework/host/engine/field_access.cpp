#include "engine/field_access.hpp"

namespace riffle::host {

FieldAccess::FieldAccess(Instance& plugin, const Columns& columns, std::vector<int> allowed,
                         ItemState* const& item)
    : plugin_(plugin), columns_(columns), item_(item), allowed_(std::move(allowed)) {
  for (const int column : allowed_) names_.push_back(columns.names()[column].c_str());
  service_.size = sizeof service_;
  service_.context = this;
  service_.column_count = static_cast<std::int32_t>(names_.size());
  service_.column_names = names_.data();
  service_.find = [](void* context, const char* name) {
    auto& self = *static_cast<FieldAccess*>(context);
    return self.plugin_.serve([&] { return self.find(name); });
  };
  service_.read = [](void* context, std::int32_t field, riffle_value* value) {
    auto& self = *static_cast<FieldAccess*>(context);
    self.plugin_.serve([&] { *value = self.read(field); });
  };
  service_.read_exact = [](void* context, std::int32_t field, const char** exact) {
    auto& self = *static_cast<FieldAccess*>(context);
    return self.plugin_.serve([&]() -> std::int64_t {
      const std::string_view packed = self.read_exact(field).packed();
      *exact = packed.data();
      return std::ssize(packed);
    });
  };
  plugin.offer(RIFFLE_FIELDS_SERVICE, &service_);
}

std::vector<std::int32_t> FieldAccess::open_filter(std::span<const Chargeable> features) {
  findable_features_ = features;
  std::vector<const char*> names;
  for (const Chargeable& feature : features) names.push_back(feature.name.c_str());
  service_.feature_names = names.data();
  service_.feature_count = static_cast<std::int32_t>(names.size());
  plugin_.create();
  plugin_.call(plugin_.functions<riffle_filter_functions>().open);
  findable_features_ = {};
  service_.feature_count = 0;
  return features_;
}

int FieldAccess::find(const std::string& name) {
  const auto feature = std::ranges::find(findable_features_, name, &Chargeable::name);
  if (feature != findable_features_.end()) {
    features_.push_back(static_cast<std::int32_t>(feature - findable_features_.begin()));
    return static_cast<int>(allowed_.size() + features_.size()) - 1;
  }
  const int column = columns_.find(name);
  if (const auto field = std::ranges::find(allowed_, column); field != allowed_.end()) {
    if (!columns_.readable(column)) {
      plugin_.refuse(fmt::format("column \"{}\" is not a number, text or time; use another", name));
    }
    return static_cast<int>(field - allowed_.begin());
  }
  if (column != RIFFLE_NONE) {
    plugin_.refuse(fmt::format(
        R"(strategies may not see column "{0}"; add visible = ["{0}"] to the experiment)", name));
  }
  std::vector<std::string> known = columns_.names();
  for (const Chargeable& other : findable_features_) known.push_back(other.name);
  plugin_.refuse(fmt::format("there is no column \"{}\"; {}", name, suggest(name, known)));
}

void FieldAccess::require_found(int field) const {
  if (field < 0 || field >= std::ssize(allowed_) + std::ssize(features_) || item_ == nullptr)
    throw std::invalid_argument("it read a field that it did not find, or outside an item");
}

riffle_value FieldAccess::read(int field) const {
  require_found(field);
  const auto columns = std::ssize(allowed_);
  if (field >= columns) return item_->features[features_[field - columns]].value;
  return columns_.readable(allowed_[field]) ? columns_.read(allowed_[field], item_->raw)
                                            : riffle_value{};
}

ExactValue FieldAccess::read_exact(int field) const {
  require_found(field);
  const auto columns = std::ssize(allowed_);
  if (field >= columns) return ExactValue(item_->features[features_[field - columns]].exact);
  return columns_.read_exact(allowed_[field], item_->raw);
}

int require_column(const Columns& columns, const Node& name) {
  const int column = columns.find(name.text);
  if (column != RIFFLE_NONE && columns.readable(column)) return column;
  std::vector<std::string> known = columns.names();
  std::erase(known, name.text);
  throw InputError(
      name.where, fmt::format("there is no column \"{}\" of numbers, texts or times; {}", name.text,
                              suggest(name.text, known)));
}

}  // namespace riffle::host
