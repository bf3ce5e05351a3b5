// What a trace holds for one stretch of items, checked as it is read.
#pragma once

#include <riffle/item.hpp>

#include "trace_file.hpp"

namespace riffle::trace {

/// The filters, or the features, of a trace.
struct Chargeables {
  Chargeables() = default;
  Chargeables(TraceFile& file, const std::string& kind);

  std::int64_t count() const { return std::ssize(names); }

  std::string outcome_table;
  std::vector<std::string> names;
  std::vector<double> stated_costs;  ///< NaN where it varies
  bool costs_vary = false;
};

class OutcomeBlock {
 public:
  OutcomeBlock(TraceFile& file, const Chargeables& specs, Rows rows);

  Outcome outcome(std::int64_t row, int index) const {
    return static_cast<Outcome>(outcomes_[row * width_ + index]);
  }
  /// Of one whose cost is not stated.
  double cost(std::int64_t row, int index) const {
    return costs_.empty() ? 0 : costs_[row * width_ + index];
  }

 private:
  std::int64_t width_ = 0;
  std::vector<std::uint8_t> outcomes_;
  std::vector<double> costs_;
};

/// A string of bytes for each value: the texts, or the exact forms.
class StringBlock {
 public:
  StringBlock() = default;
  /// `bounds` are where the first string starts in `dataset`, and then where each one stops.
  StringBlock(TraceFile& file, const std::string& dataset, std::vector<std::int64_t> bounds);

  /// Empty if the trace has no such strings.
  std::string_view at(std::int64_t cell) const;

 private:
  std::vector<std::int64_t> bounds_;
  std::vector<std::uint8_t> bytes_;
};

/// The values of the features, or of the columns.
class ValueBlock {
 public:
  ValueBlock(TraceFile& file, const std::string& kind, std::int64_t width, Rows rows);

  /// The first of these rows, at least one, whose texts fit into a batch.
  static Rows fitting(TraceFile& file, const std::string& kind, std::int64_t width, Rows rows);

  Value value(std::int64_t row, int index) const;
  ExactValue exact(std::int64_t row, int index) const {
    return ExactValue(exact_forms_.at(row * width_ + index));
  }

 private:
  std::int64_t width_ = 0;
  std::vector<std::uint8_t> types_;
  std::vector<std::int64_t> integers_;
  std::vector<double> reals_;
  StringBlock texts_;
  StringBlock exact_forms_;
};

}  // namespace riffle::trace
