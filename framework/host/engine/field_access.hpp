// The fields service: what one plugin may read of an item.
#pragma once

#include <vector>

#include "engine/item_state.hpp"
#include "engine/stream.hpp"

namespace riffle::host {

class FieldAccess : boost::noncopyable {
 public:
  /// Offers the plugin these columns, of the item that `item` points to when it reads.
  FieldAccess(Instance& plugin, const Columns& columns, std::vector<int> allowed,
              ItemState* const& item);

  /// Opens a filter plugin, which may look these features up meanwhile. Returns those that it did.
  std::vector<std::int32_t> open_filter(std::span<const Chargeable> features);

 private:
  int find(const std::string& name);
  void require_found(int field) const;
  riffle_value read(int field) const;
  ExactValue read_exact(int field) const;

  Instance& plugin_;
  const Columns& columns_;
  ItemState* const& item_;
  std::vector<int> allowed_;
  std::vector<const char*> names_;
  std::span<const Chargeable> findable_features_;
  std::vector<std::int32_t> features_;
  riffle_fields_service service_{};
};

/// A column that an experiment names, or an InputError.
int require_column(const Columns& columns, const Node& name);

}  // namespace riffle::host
