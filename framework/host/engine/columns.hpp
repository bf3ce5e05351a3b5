// Reads cells out of Arrow record batches, without linking Arrow.
#pragma once

#include <riffle/abi.h>

#include <boost/core/noncopyable.hpp>
#include <cstdint>
#include <memory>
#include <riffle/exact_value.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace riffle::host {

/// Some of the columns, as a plugin sees them.
struct ColumnView {
  std::vector<int> columns;
  std::vector<const char*> names;
};

class Columns : boost::noncopyable {
 public:
  ~Columns();

  /// Takes the schema over. Throws std::invalid_argument unless it is a record batch's.
  void adopt(ArrowSchema* schema);

  const ArrowSchema& schema() const { return schema_; }
  const std::vector<std::string>& names() const { return names_; }
  int count() const { return static_cast<int>(names_.size()); }
  std::shared_ptr<const ColumnView> view(std::vector<int> columns) const;
  /// Every filter shares this one, or a wide table's memory would grow with the square.
  const std::shared_ptr<const ColumnView>& whole() const { return whole_; }
  /// The exact name, else the only one that differs in case or outer spaces, else RIFFLE_NONE.
  int find(std::string_view name) const;
  /// False for nested and other types, which only a filter that speaks Arrow can use.
  bool readable(int column) const { return readers_[column] != nullptr; }
  riffle_value read(int column, const riffle_item& item) const;
  /// It may lie in `scratch`.
  ExactValue read_exact(int column, const riffle_item& item, ExactBuilder& scratch) const;

 private:
  using Reader = riffle_value (*)(const ArrowArray&, std::int64_t);
  using ExactReader = void (*)(const ArrowArray&, std::int64_t, const ArrowSchema&, ExactBuilder&);

  ArrowSchema schema_{};
  std::vector<std::string> names_;
  std::shared_ptr<const ColumnView> whole_ = std::make_shared<ColumnView>();
  std::vector<Reader> readers_;
  std::vector<ExactReader> exact_readers_;
};

}  // namespace riffle::host
