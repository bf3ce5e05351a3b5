#include "engine/channel.hpp"

#include <algorithm>
#include <stdexcept>

namespace riffle::host {

void Channel::connect(std::vector<Sink*> sinks) {
  sinks_ = std::move(sinks);
  connected_ = true;
  for (const PluginTable& table : tables_) emit(&Sink::on_table, table);
  holding_ = nullptr;
  release(early_);
}

void Channel::add_decision(const Decision& decision) {
  if (holding_ == nullptr) return emit(&Sink::on_decision, decision);
  holding_->emplace_back([this, copy = decision, kind = std::string(decision.kind)]() mutable {
    copy.kind = kind;
    add_decision(copy);
  });
}

int Channel::add_table(PluginTable table, bool shared) {
  if (const auto taken = std::ranges::find(tables_, table.path, &PluginTable::path);
      taken != tables_.end()) {
    if (shared && taken->columns.size() == table.columns.size()) return taken->id;
    throw std::invalid_argument("the table " + table.path + " exists already");
  }
  table.id = static_cast<int>(tables_.size());
  emit(&Sink::on_table, tables_.emplace_back(std::move(table)));
  return tables_.back().id;
}

void Channel::add_row(int table, std::int64_t item, const double* values) {
  const std::span row(values, tables_.at(table).columns.size());
  if (holding_ == nullptr) return emit(&Sink::on_row, table, item, row);
  holding_->emplace_back([this, table, item, copy = std::vector(row.begin(), row.end())] {
    add_row(table, item, copy.data());
  });
}

}  // namespace riffle::host
