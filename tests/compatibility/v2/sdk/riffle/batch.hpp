// Builds the record batches that a workload returns, in Arrow's C layout but without Arrow.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "riffle/exact_value.hpp"
#include "riffle/value.hpp"

namespace riffle {

/// Keep a batch under about this many bytes, so that memory stays flat.
inline constexpr std::int64_t kBatchBytes = std::int64_t{4} << 20;

struct Column {
  std::string name;
  Value::Type type;  ///< Integer, Real, Text or Bytes
};

/// The cells of one column of a batch.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(Value::Type type) : type_(type) {}

  void add_integer(std::int64_t value) { add(Value::Type::Integer, integers_, value); }
  /// NaN is a missing value.
  void add_real(double value) {
    if (std::isnan(value)) mark_missing();
    add(Value::Type::Real, reals_, value);
  }
  /// To a Text or Bytes column.
  void add_text(std::string_view value) {
    bytes_ += value;
    add(type_ == Value::Type::Bytes ? type_ : Value::Type::Text, offsets_, std::ssize(bytes_));
  }
  void add_missing() {
    mark_missing();
    if (type_ == Value::Type::Integer) return add(type_, integers_, 0);
    if (type_ == Value::Type::Real) return add(type_, reals_, 0);
    add(type_, offsets_, std::ssize(bytes_));
  }

  /// A value that is missing or fits the column's type, and its exact form if it has one.
  void add_value(const Value& value, ExactValue exact = {}) {
    if (!exact.packed().empty()) add_exact(exact.packed());
    if (value.missing()) return add_missing();
    if (type_ == Value::Type::Integer) return add_integer(value.integer());
    if (type_ != Value::Type::Real) return add_text(value.text());
    add_real(value.type() == type_ ? value.raw().real : value.number().value_or(kUnknown));
  }
  /// After the last cell: gives each the exact form OnlyText, unless one has a form already.
  void mark_only_text() {
    if (!exact_offsets_.empty()) return;
    exact_bytes_.assign(rows_, RIFFLE_EXACT_ONLY_TEXT);
    exact_offsets_.resize(rows_ + 1);
    std::iota(exact_offsets_.begin(), exact_offsets_.end(), 0);
  }

  /// A view of the cells, valid while the builder stays where it is.
  ArrowArray view() {
    const bool fixed_width = type_ == Value::Type::Integer || type_ == Value::Type::Real;
    extend_validity();
    buffers_ = {validity_.data(), offsets_.data(), bytes_.data()};
    if (type_ == Value::Type::Integer) buffers_[1] = integers_.data();
    if (type_ == Value::Type::Real) buffers_[1] = reals_.data();
    ArrowArray array{};
    array.length = rows_;
    array.null_count = missing_;
    array.n_buffers = fixed_width ? 2 : 3;
    array.buffers = buffers_.data();
    array.release = [](ArrowArray* self) { self->release = nullptr; };
    return array;
  }
  /// The same, of their exact forms.
  riffle_exact_column exact_view() {
    if (exact_offsets_.empty()) return {};
    extend_exact_offsets();
    return {exact_offsets_.data(), exact_bytes_.data()};
  }

 private:
  // These two catch up with the rows that are present and plain, which so are quick to add.
  void extend_validity() { validity_.resize(rows_ / 8 + 1, 0xff); }
  void extend_exact_offsets() {
    while (std::ssize(exact_offsets_) <= rows_) exact_offsets_.push_back(std::ssize(exact_bytes_));
  }

  void mark_missing() {
    extend_validity();
    validity_.back() &= ~(1U << (rows_ % 8));
    ++missing_;
  }

  void add_exact(std::string_view packed) {
    extend_exact_offsets();
    exact_bytes_.insert(exact_bytes_.end(), packed.begin(), packed.end());
    exact_offsets_.push_back(std::ssize(exact_bytes_));
  }

  [[noreturn, gnu::noinline]] static void refuse_type() {
    throw std::logic_error("a cell's type is not its column's");
  }

  template <class T>
  void add(Value::Type type, std::vector<T>& cells, std::type_identity_t<T> cell) {
    if (type != type_) [[unlikely]]
      refuse_type();
    cells.push_back(cell);
    ++rows_;
  }

  Value::Type type_;
  std::int64_t rows_ = 0;
  std::int64_t missing_ = 0;
  std::vector<std::uint8_t> validity_;
  std::vector<std::int64_t> integers_;
  std::vector<double> reals_;
  std::vector<std::int64_t> offsets_{0};
  std::string bytes_;
  std::vector<const void*> buffers_;
  std::vector<std::int64_t> exact_offsets_;
  std::vector<char> exact_bytes_;
};

/// What Workload::next returns: rows, "nothing yet", or the end of a window or of the stream.
class Batch {
 public:
  /// Rows with no columns, until add_column gives them some.
  explicit Batch(std::int64_t rows) : storage_(std::make_unique<Storage>()) {
    storage_->rows = rows;
  }
  /// Takes over a record batch that Arrow exported.
  explicit Batch(ArrowArray* exported) : Batch(exported->length) {
    storage_->adopted = *exported;
    exported->release = nullptr;
  }
  /// No row is there yet. Wait no more than about 0.1 s before saying so.
  static Batch not_yet() { return {RIFFLE_NOT_YET, nullptr}; }
  static Batch end() { return {RIFFLE_END, nullptr}; }
  /// After Setup::ends_windows: the rows since the last such mark, if any, are one window.
  static Batch end_of_window() { return {RIFFLE_END_OF_WINDOW, nullptr}; }
  /// The same, for a window that has no deadline, so that a shedder learns from all of it.
  static Batch end_of_warmup() { return {RIFFLE_END_OF_WARMUP, nullptr}; }

  /// In the order of Setup::columns.
  void add_column(ColumnBuilder column) { storage_->columns.push_back(std::move(column)); }
  /// Keeps whatever the workload's own filters need for as long as the batch lives.
  void attach(std::shared_ptr<void> attachment) { storage_->attachment = std::move(attachment); }
  /// Call it once for each row, after Setup::selects_queries.
  void add_applicable(std::span<const int> queries) {
    storage_->queries.insert(storage_->queries.end(), queries.begin(), queries.end());
    storage_->query_offsets.push_back(static_cast<std::int32_t>(storage_->queries.size()));
  }

  std::int32_t write(riffle_batch& raw) && {
    if (!storage_) return status_;
    Storage& storage = *storage_;
    if (storage.query_offsets.size() > 1) {
      if (std::ssize(storage.query_offsets) != storage.rows + 1) {
        throw std::logic_error("add_applicable must be called once for each row");
      }
      raw.queries = {storage.query_offsets.data(), storage.queries.data()};
    }
    raw.attachment = storage.attachment.get();
    raw.array = storage.adopted.release != nullptr ? storage.adopted : storage.view();
    if (raw.size > offsetof(riffle_batch, exact) && !storage.exact.empty())
      raw.exact = storage.exact.data();
    raw.array.private_data = storage_.release();
    raw.array.release = [](ArrowArray* self) {
      delete static_cast<Storage*>(self->private_data);
      self->release = nullptr;
    };
    return RIFFLE_ROWS;
  }

 private:
  struct Storage {
    Storage() = default;
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;
    ~Storage() {
      if (adopted.release != nullptr) adopted.release(&adopted);
    }

    ArrowArray view() {
      for (ColumnBuilder& column : columns) {
        children.push_back(&views.emplace_back(column.view()));
        exact.push_back(column.exact_view());
      }
      ArrowArray array{};
      array.length = rows;
      array.n_buffers = 1;
      array.buffers = &no_validity;
      array.n_children = std::ssize(children);
      array.children = children.data();
      return array;
    }

    std::int64_t rows = 0;
    ArrowArray adopted{};
    std::vector<ColumnBuilder> columns;
    std::deque<ArrowArray> views;
    std::vector<ArrowArray*> children;
    std::vector<riffle_exact_column> exact;
    const void* no_validity = nullptr;
    std::shared_ptr<void> attachment;
    std::vector<std::int32_t> query_offsets{0};
    std::vector<std::int32_t> queries;
  };

  Batch(std::int32_t status, std::nullptr_t) : status_(status) {}

  std::int32_t status_ = RIFFLE_ROWS;
  std::unique_ptr<Storage> storage_;
};

namespace detail {

inline ArrowSchema export_schema(std::vector<Column> columns) {
  struct Storage {
    std::vector<Column> columns;
    std::deque<ArrowSchema> fields;
    std::vector<ArrowSchema*> children;
  };
  auto storage = std::make_unique<Storage>();
  storage->columns = std::move(columns);
  for (const Column& column : storage->columns) {
    ArrowSchema& field = storage->fields.emplace_back();
    switch (column.type) {
      case Value::Type::Integer: field.format = "l"; break;
      case Value::Type::Real: field.format = "g"; break;
      case Value::Type::Text: field.format = "U"; break;
      case Value::Type::Bytes: field.format = "Z"; break;
      default: throw std::logic_error("a built column is Integer, Real, Text or Bytes");
    }
    field.name = column.name.c_str();
    field.flags = ARROW_FLAG_NULLABLE;
    field.release = [](ArrowSchema* self) { self->release = nullptr; };
    storage->children.push_back(&field);
  }
  ArrowSchema schema{};
  schema.format = "+s";
  schema.name = "";
  schema.n_children = std::ssize(storage->children);
  schema.children = storage->children.data();
  schema.private_data = storage.release();
  schema.release = [](ArrowSchema* self) {
    delete static_cast<Storage*>(self->private_data);
    self->release = nullptr;
  };
  return schema;
}

}  // namespace detail
}  // namespace riffle
