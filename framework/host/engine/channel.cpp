#include "engine/channel.hpp"

#include <algorithm>
#include <stdexcept>

namespace riffle::host {

void Channel::connect(std::vector<Sink*> sinks) {
  sinks_ = std::move(sinks);
  connected_ = true;
  for (const PluginTable& table : tables_) emit(&Sink::on_table, table);
  for (const auto& replay : held_) replay();
  held_.clear();
}

void Channel::add_decision(const Decision& decision) {
  if (connected_) return emit(&Sink::on_decision, decision);
  held_.emplace_back([this, copy = decision, kind = std::string(decision.kind)]() mutable {
    copy.kind = kind;
    add_decision(copy);
  });
}

int Channel::add_table(PluginTable table) {
  if (std::ranges::count(tables_, table.path, &PluginTable::path) > 0) {
    throw std::invalid_argument("the table " + table.path + " exists already");
  }
  table.id = static_cast<int>(tables_.size());
  emit(&Sink::on_table, tables_.emplace_back(std::move(table)));
  return tables_.back().id;
}

void Channel::add_row(int table, std::int64_t item, const double* values) {
  const std::span row(values, tables_.at(table).columns.size());
  if (connected_) return emit(&Sink::on_row, table, item, row);
  held_.emplace_back([this, table, item, copy = std::vector(row.begin(), row.end())] {
    add_row(table, item, copy.data());
  });
}

}  // namespace riffle::host
