// What the host offers a plugin of any role: its random stream, warnings, and tables in the log.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "riffle/exact_value.hpp"
#include "riffle/random.hpp"
#include "riffle/value.hpp"

namespace riffle {

/// The user's mistake rather than the plugin's: exit status 2. Say what is wrong and what to do;
/// the host adds the file, the plugin, and the line of the parameter if one is named.
class BadInput : public std::runtime_error {
 public:
  explicit BadInput(const std::string& message, std::string parameter = "")
      : std::runtime_error(message), parameter_(std::move(parameter)) {}
  const std::string& parameter() const { return parameter_; }

 private:
  std::string parameter_;
};

struct TableColumn {
  std::string name;
  std::string description;
  std::string unit{};
  bool integer = false;
  bool measured = false;  ///< a time, or anything else that differs between equal runs
};

struct TableSpec {
  std::string name;
  std::string description;
  std::vector<TableColumn> columns;
  bool detail = false;  ///< grows with every item, so log = "windows" leaves it out
  bool truth = false;   ///< a workload's ground truth
};

/// A plugin's table in the log, at /metrics/LABEL/NAME or /truth/NAME.
class Table {
 public:
  Table() = default;
  Table(const riffle_host* host, std::int32_t id, std::size_t width)
      : host_(host), id_(id), width_(width) {}

  explicit operator bool() const { return host_ != nullptr; }

  void add(std::int64_t item, std::span<const double> values) const {
    if (host_ == nullptr || values.size() != width_) {
      throw std::logic_error("a row needs a declared table and one value for each column");
    }
    host_->add_row(host_->context, id_, item, values.data());
  }
  void add(std::int64_t item, std::initializer_list<double> values) const {
    add(item, std::span(values.begin(), values.size()));
  }

 private:
  const riffle_host* host_ = nullptr;
  std::int32_t id_ = kNone;
  std::size_t width_ = 0;
};

/// Lives as long as the plugin, so a reference to it may be kept.
class Context {
 public:
  explicit Context(const riffle_host* host) : host_(host), random_(host->seed) {}

  const char* label() const { return host_->label; }
  /// This plugin's own stream. Draw from nothing else, and runs repeat.
  Random& random() { return random_; }
  void warn(const std::string& message) const { host_->warn(host_->context, message.c_str()); }
  /// Declares an input that no path parameter names, so that it is hashed. Call it in check() or
  /// open().
  void reads_file(const std::string& path) const {
    host_->reads_file(host_->context, path.c_str());
  }

  Table table(const TableSpec& spec) const {
    std::vector<riffle_table_column> columns;
    columns.reserve(spec.columns.size());
    for (const TableColumn& column : spec.columns) {
      columns.push_back({column.name.c_str(), column.description.c_str(), column.unit.c_str(),
                         bit(column.integer, RIFFLE_COLUMN_INTEGER) |
                             bit(column.measured, RIFFLE_COLUMN_MEASURED)});
    }
    const riffle_table raw{
        sizeof raw,
        bit(spec.detail, RIFFLE_TABLE_DETAIL) | bit(spec.truth, RIFFLE_TABLE_TRUTH),
        spec.name.c_str(),
        spec.description.c_str(),
        columns.data(),
        static_cast<std::int32_t>(columns.size())};
    return {host_, host_->add_table(host_->context, &raw), columns.size()};
  }

  const riffle_host* host() const { return host_; }

 protected:
  template <class Service>
  const Service& service(const char* name) const {
    const void* found = host_->service(host_->context, name);
    if (found == nullptr) {
      throw std::logic_error(std::string("the host does not offer it the service ") + name);
    }
    return *static_cast<const Service*>(found);
  }

 private:
  static std::uint32_t bit(bool set, std::uint32_t flag) { return set ? flag : 0; }

  const riffle_host* host_;
  Random random_;
};

/// A column or a feature of the current item.
class Field {
 public:
  Field() = default;
  Field(const riffle_fields_service* fields, std::int32_t id) : fields_(fields), id_(id) {}

  Value read() const {
    riffle_value value{};
    fields_->read(fields_->context, id_, &value);
    return Value(value);
  }
  /// What read() leaves out, if anything. Valid until the field is read again.
  ExactValue read_exact() const {
    if (fields_->size <= offsetof(riffle_fields_service, read_exact)) return {};
    const char* packed = nullptr;
    const std::int64_t length = fields_->read_exact(fields_->context, id_, &packed);
    return ExactValue({packed, static_cast<std::size_t>(length)});
  }
  /// In the fields service.
  std::int32_t id() const { return id_; }

 private:
  const riffle_fields_service* fields_ = nullptr;
  std::int32_t id_ = kNone;
};

/// A context that can read items.
class FieldContext : public Context {
 public:
  using Context::Context;

  /// Look a field up once, before the first item. An unknown name ends the run as bad input.
  Field field(const std::string& name) const {
    const std::int32_t id = fields().find(fields().context, name.c_str());
    if (id == kNone) throw BadInput("no field \"" + name + "\"");
    return {&fields(), id};
  }
  /// The features that a filter may look up, during Filter::open.
  std::span<const char* const> feature_names() const {
    return {fields().feature_names, static_cast<std::size_t>(fields().feature_count)};
  }
  std::span<const char* const> column_names() const {
    return {fields().column_names, static_cast<std::size_t>(fields().column_count)};
  }
  /// For a filter: the batch size and the timeout that the experiment gives it.
  const riffle_calls_service& calls() const {
    return service<riffle_calls_service>(RIFFLE_CALLS_SERVICE);
  }
  /// In Filter::open: all that decides its results, apart from the fields. `remember` then holds
  /// through a rebuild, and through a change to any other argument.
  void define(std::string_view definition) const {
    calls().define(calls().context, definition.data(), std::ssize(definition));
  }

 private:
  friend class Items;

  const riffle_fields_service& fields() const {
    return service<riffle_fields_service>(RIFFLE_FIELDS_SERVICE);
  }
};

}  // namespace riffle
