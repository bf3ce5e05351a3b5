// The host's side of a workload: what it says about its stream, and its batches.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "engine/columns.hpp"
#include "engine/instance.hpp"
#include "engine/problem.hpp"
#include "support/file_hashes.hpp"

namespace riffle::host {

/// Rows from the workload, which are released with it.
class HeldBatch : boost::noncopyable {
 public:
  HeldBatch(const ArrowSchema& schema, std::int64_t first) : schema_(schema), first_(first) {
    raw.size = sizeof raw;
  }
  ~HeldBatch() {
    if (raw.array.release != nullptr) raw.array.release(&raw.array);
  }

  std::int64_t rows() const { return raw.array.length; }
  std::int64_t first() const { return first_; }
  riffle_item item(std::int64_t row) const {
    return {sizeof(riffle_item), first_ + row, row, &raw, &schema_};
  }

  riffle_batch raw{};

 private:
  const ArrowSchema& schema_;
  std::int64_t first_;
};

class Stream : boost::noncopyable {
 public:
  /// Opens the workload, which adds what it brings to the problem.
  Stream(Instance& workload, Problem& problem, bool has_user_queries);

  /// Null if the workload gave no rows; status() then says why.
  std::unique_ptr<HeldBatch> next();
  /// Throws an InputError if one of the workload's files was rewritten. next() calls it.
  void require_same_inputs(bool last);
  /// What the workload last returned: RIFFLE_ROWS, RIFFLE_NOT_YET, or one of the ends.
  std::int32_t status() const { return status_; }
  bool ended() const { return status_ == RIFFLE_END; }

  const Columns& columns() const { return columns_; }
  std::optional<std::int64_t> length() const { return length_; }
  bool knows_truth() const { return (flags_ & RIFFLE_KNOWS_TRUTH) != 0; }
  bool selects_queries() const { return (flags_ & RIFFLE_SELECTS_QUERIES) != 0; }
  bool ends_windows() const { return (flags_ & RIFFLE_ENDS_WINDOWS) != 0; }
  /// The workload's filters and features come first in the problem.
  int own_filters() const { return own_filters_; }
  int own_features() const { return own_features_; }
  Instance& workload() const { return workload_; }
  const riffle_workload_functions& functions() const { return functions_; }

 private:
  template <class Body>
  static auto during_open(void* context, Body body);
  Chargeable chargeable(const char* name, double cost, std::size_t count) const;
  int add_filter(const riffle_filter_spec& spec);
  int add_query(Query query);
  int add_query(const char* name, std::span<const std::int32_t> filters);
  void check(const HeldBatch& batch) const;

  Instance& workload_;
  Problem& problem_;
  riffle_workload_functions functions_;
  riffle_setup_service setup_{};
  Columns columns_;
  std::map<std::filesystem::path, FileWatch> inputs_;
  std::optional<std::int64_t> length_;
  std::uint32_t flags_ = 0;
  int own_filters_ = 0;
  int own_features_ = 0;
  std::int64_t edges_ = 0;
  std::int64_t items_read_ = 0;
  bool opened_ = false;
  std::int32_t status_ = RIFFLE_NOT_YET;
};

}  // namespace riffle::host
