// The fields service: what one plugin may read of an item.
#pragma once

#include <unordered_map>
#include <vector>

#include "engine/item_fields.hpp"
#include "engine/stream.hpp"

namespace riffle::host {

class FieldAccess : boost::noncopyable {
 public:
  /// Offers the plugin these columns, of the item that `item` points to when it reads.
  FieldAccess(Instance& plugin, const Columns& columns, std::shared_ptr<const ColumnView> view,
              const ItemFields*& item);

  /// Opens a filter plugin, which may look these features up meanwhile.
  void open_filter(std::span<const Chargeable> features);
  /// The items that the plugin may turn to.
  void offer_batch(std::span<const ItemFields> items);

  const Columns& columns() const { return columns_; }
  /// The features that it looked up.
  const std::vector<std::int32_t>& features() const { return features_; }
  /// The fields that it has looked up or read.
  const std::vector<int>& used() const { return used_; }
  bool misses_any(const ItemFields& item) const {
    return std::ranges::any_of(used_,
                               [&](int id) { return read(id, item).type == RIFFLE_MISSING; });
  }
  /// Bytes that are equal for two items only if these fields of theirs are.
  std::string spelled_out(std::span<const int> fields, const ItemFields& item) const;

 private:
  int find(const std::string& name);
  int use(int field);
  const ItemFields& subject_for(int field);
  riffle_value read(int field, const ItemFields& item) const;
  ExactValue read_exact(int field, const ItemFields& item, ExactBuilder& scratch) const;

  Instance& plugin_;
  const Columns& columns_;
  const ItemFields*& item_;
  std::span<const ItemFields> batch_;
  std::shared_ptr<const ColumnView> view_;
  std::span<const int> allowed_ = view_->columns;
  std::span<const char* const> names_ = view_->names;
  std::span<const Chargeable> findable_features_;
  std::vector<std::int32_t> features_;
  std::vector<int> used_;
  std::vector<bool> is_used_;
  int last_used_ = RIFFLE_NONE;
  std::unordered_map<int, ExactBuilder> scratch_;  ///< for each field that needs one
  riffle_fields_service service_{};
};

/// A column that an experiment names, or an InputError.
int require_column(const Columns& columns, const Node& name);

}  // namespace riffle::host
