#include "engine/field_access.hpp"

namespace riffle::host {

FieldAccess::FieldAccess(Instance& plugin, const Columns& columns,
                         std::shared_ptr<const ColumnView> view, const ItemFields*& item)
    : plugin_(plugin), columns_(columns), item_(item), view_(std::move(view)) {
  service_.size = sizeof service_;
  service_.context = this;
  service_.column_count = static_cast<std::int32_t>(names_.size());
  service_.column_names = names_.data();
  service_.find = [](void* context, const char* name) {
    auto& self = *static_cast<FieldAccess*>(context);
    return self.plugin_.serve([&] { return self.use(self.find(name)); });
  };
  service_.read = [](void* context, std::int32_t field, riffle_value* value) {
    auto& self = *static_cast<FieldAccess*>(context);
    self.plugin_.serve([&] { *value = self.read(field, self.subject_for(field)); });
  };
  service_.read_exact = [](void* context, std::int32_t field, const char** exact) {
    auto& self = *static_cast<FieldAccess*>(context);
    std::string_view packed;
    self.plugin_.serve([&] {
      const ItemFields& item = self.subject_for(field);
      packed = self.read_exact(field, item, self.scratch_[field]).packed();
    });
    *exact = packed.data();
    return static_cast<std::int64_t>(packed.size());
  };
  service_.turn_to = [](void* context, std::int32_t position) {
    auto& self = *static_cast<FieldAccess*>(context);
    self.plugin_.serve([&] {
      if (position < 0 || position >= std::ssize(self.batch_))
        throw std::invalid_argument("it turned to an item that is not in its batch");
      self.item_ = &self.batch_[position];
    });
  };
  plugin.offer(RIFFLE_FIELDS_SERVICE, &service_);
}

void FieldAccess::open_filter(std::span<const Chargeable> features) {
  findable_features_ = features;
  std::vector<const char*> names;
  for (const Chargeable& feature : features) names.push_back(feature.name.c_str());
  service_.feature_names = names.data();
  service_.feature_count = static_cast<std::int32_t>(names.size());
  plugin_.create();
  plugin_.call(plugin_.functions<riffle_filter_functions>().open);
  findable_features_ = {};
  service_.feature_count = 0;
}

void FieldAccess::offer_batch(std::span<const ItemFields> items) {
  batch_ = items;
  item_ = nullptr;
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

int FieldAccess::use(int field) {
  if (field >= std::ssize(is_used_)) is_used_.resize(field + 1);
  if (!is_used_[field]) used_.push_back(field);
  is_used_[field] = true;
  return field;
}

const ItemFields& FieldAccess::subject_for(int field) {
  if (field < 0 || field >= std::ssize(allowed_) + std::ssize(features_) || item_ == nullptr)
    throw std::invalid_argument("it read a field that it did not find, or outside an item");
  if (field != last_used_) last_used_ = use(field);
  return *item_;
}

riffle_value FieldAccess::read(int field, const ItemFields& item) const {
  const auto columns = std::ssize(allowed_);
  if (field >= columns) return item.values[features_[field - columns]].view();
  return columns_.readable(allowed_[field]) ? columns_.read(allowed_[field], item.raw)
                                            : riffle_value{};
}

ExactValue FieldAccess::read_exact(int field, const ItemFields& item, ExactBuilder& scratch) const {
  const auto columns = std::ssize(allowed_);
  if (field >= columns) return ExactValue(item.values[features_[field - columns]].exact);
  return columns_.read_exact(allowed_[field], item.raw, scratch);
}

std::string FieldAccess::spelled_out(std::span<const int> fields, const ItemFields& item) const {
  std::string bytes;
  ExactBuilder scratch;
  for (const int field : fields) {
    const riffle_value value = read(field, item);
    const std::string_view name = field < std::ssize(names_) ? std::string_view(names_[field]) : "";
    const Value cell(value);
    const ExactValue exact = read_exact(field, item, scratch);
    bytes += fmt::format("{} {} {}", value.type, value.integer, value.real);
    for (const auto part : {name, cell.text(), exact.packed()})
      bytes.append(fmt::format(" {}:", part.size())).append(part);
  }
  return bytes;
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
