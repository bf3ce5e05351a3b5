#include "engine/instance.hpp"

#include <riffle/random.hpp>
#include <set>

namespace riffle::host {
namespace {

std::uint64_t stream_seed(std::int64_t seed, const PluginUse& use) {
  std::uint64_t hash = Random(seed).bits();
  for (const char c : fmt::format("{}/{}", use.plugin->role_name(), use.label)) {
    hash = Random(hash ^ static_cast<unsigned char>(c)).bits();
  }
  return hash;
}

std::string or_empty(const char* text) { return text != nullptr ? text : ""; }

std::string checked_name(const char* given) {
  std::string name = or_empty(given);
  if (name.empty() || name == "." || name.find('/') != std::string::npos) {
    throw std::invalid_argument(fmt::format("\"{}\" cannot name a table or column", name));
  }
  return name;
}

/// A filter's label is its name, which may be any text.
std::string group_name(const std::string& label) {
  if (label.empty() || label == ".") return "%" + label;
  std::string name;
  for (const char c : label) name += c == '/' ? "%2F" : std::string(1, c);
  return name;
}

}  // namespace

Instance::Instance(const PluginUse& use, int index, std::int64_t seed, Channel& channel)
    : use_(use),
      index_(index),
      channel_(channel),
      label_(use.label),
      input_files_(use.input_files()) {
  host_.size = sizeof host_;
  host_.context = this;
  host_.label = label_.c_str();
  host_.seed = stream_seed(seed, use);
  host_.fail = [](void* context, std::int32_t fault, const char* message, const char* parameter) {
    auto& self = *static_cast<Instance*>(context);
    self.serve([&] {
      if (fault == RIFFLE_FAULT_BAD_INPUT) self.refuse(or_empty(message), or_empty(parameter));
      self.fail(or_empty(message));
    });
  };
  host_.warn = [](void* context, const char* message) {
    auto& self = *static_cast<Instance*>(context);
    self.serve([&] {
      const std::lock_guard lock(self.channel_.lock);
      self.channel_.warn(self.title() + ": " + or_empty(message));
    });
  };
  host_.reads_file = [](void* context, const char* path) {
    auto& self = *static_cast<Instance*>(context);
    self.serve([&] {
      if (self.tether_) return;  // The first instance has declared it.
      if (self.channel_.connected())
        self.fail("it declared a file too late to be hashed; call reads_file in check() or open()");
      self.input_files_.push_back(std::filesystem::absolute(or_empty(path)));
    });
  };
  host_.add_table = [](void* context, const riffle_table* table) {
    auto& self = *static_cast<Instance*>(context);
    return self.serve([&] { return self.add_table(widened<riffle_table>(table)); });
  };
  host_.add_row = [](void* context, std::int32_t table, std::int64_t item, const double* values) {
    auto& self = *static_cast<Instance*>(context);
    self.serve([&] {
      if (table < 0 || table >= std::ssize(self.tables_)) {
        throw std::invalid_argument("added a row to a table that it did not declare");
      }
      const std::lock_guard lock(self.channel_.lock);
      self.channel_.add_row(self.tables_[table], item, values);
    });
  };
  host_.service = [](void* context, const char* name) -> const void* {
    for (const auto& [offered, service] : static_cast<Instance*>(context)->services_) {
      if (offered == name) return service;
    }
    return nullptr;
  };
}

Instance::Instance(const Instance& first, int number)
    : Instance(first.use_, first.index_, 0, first.channel_) {
  host_.seed = first.host_.seed + number;
  tether_.emplace();
}

void Instance::cut_off() {
  const std::lock_guard lock(*tether_);
  is_cut_off_ = true;
}

void Instance::create() {
  const ArgumentValues arguments(use_);
  self_ = use_.plugin->descriptor.create(use_.plugin->original, &host_, arguments.data());
  throw_if_failed();
  if (self_ == nullptr) fail("its create function returned nothing");
}

void Instance::destroy() {
  if (self_ != nullptr) use_.plugin->descriptor.destroy(std::exchange(self_, nullptr));
}

std::string Instance::title() const {
  if (use_.label == use_.plugin->name()) return use_.plugin->title();
  return fmt::format("{} \"{}\" ({})", use_.plugin->role_name(), use_.label, use_.plugin->name());
}

void Instance::fail(const std::string& message) const {
  throw std::runtime_error(fmt::format("{} failed: {}", title(), message));
}

void Instance::refuse(const std::string& message, const std::string& parameter) const {
  const Node* argument = use_.arguments.find(parameter);
  throw InputError((argument != nullptr ? *argument : use_.arguments).where,
                   title() + ": " + message);
}

void Instance::keep_current_exception() noexcept {
  if (fault_) return;  // The first fault is the cause.
  try {
    try {
      throw;
    } catch (const std::invalid_argument& misuse) {
      fail(misuse.what());
    }
  } catch (...) {
    fault_ = std::current_exception();
  }
}

int Instance::add_table(const riffle_table& table) {
  const bool truth = (table.flags & RIFFLE_TABLE_TRUTH) != 0;
  if (truth && role() != RIFFLE_WORKLOAD)
    throw std::invalid_argument("only a workload logs the truth");
  PluginTable declared{};
  declared.path =
      (truth ? "/truth/" : "/metrics/" + group_name(use_.label) + "/") + checked_name(table.name);
  declared.description = or_empty(table.description);
  declared.detail = (table.flags & RIFFLE_TABLE_DETAIL) != 0;
  std::set<std::string> names{"item"};
  for (const riffle_table_column& column : std::span(table.columns, table.column_count)) {
    if (!names.insert(checked_name(column.name)).second) {
      throw std::invalid_argument(
          fmt::format("{} has the column \"{}\" twice", declared.path, column.name));
    }
    declared.columns.push_back({column.name, or_empty(column.description), or_empty(column.unit),
                                (column.flags & RIFFLE_COLUMN_INTEGER) != 0,
                                (column.flags & RIFFLE_COLUMN_MEASURED) != 0});
  }
  const std::lock_guard lock(channel_.lock);
  tables_.push_back(channel_.add_table(std::move(declared), tether_.has_value()));
  return static_cast<int>(tables_.size()) - 1;
}

void refuse_in_flight(const Instance& plugin) {
  plugin.refuse(
      "it picks for one item at a time; set in_flight = 1, or make it declare that it interleaves "
      "(docs/calls.md)");
}

}  // namespace riffle::host
