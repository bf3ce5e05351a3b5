// An item as filters and workloads see it, and what they return for it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "riffle/exact_value.hpp"
#include "riffle/value.hpp"

namespace riffle {

class Item {
 public:
  explicit Item(const riffle_item* raw) : raw_(raw) {}

  /// In the stream.
  std::int64_t index() const { return raw_->index; }
  /// In its batch.
  std::int64_t row() const { return raw_->row; }
  /// For the workload: what it gave to Batch::attach.
  template <class T>
  T& attachment() const {
    return *static_cast<T*>(raw_->batch->attachment);
  }
  /// The whole batch, for code that speaks Arrow. The host still owns it.
  const ArrowArray& arrow_array() const { return raw_->batch->array; }
  const ArrowSchema& arrow_schema() const { return *raw_->schema; }

 private:
  const riffle_item* raw_;
};

/// A filter's outcome or a feature's value. A filter can simply return a bool.
class Result {
 public:
  Result(bool passed) : outcome_(passed ? Outcome::True : Outcome::False) {}
  Result(Outcome outcome) : outcome_(outcome) {}
  /// A feature. Its text must outlive the hook, so keep it in a member.
  Result(Value value) : outcome_(Outcome::True), value_(value) {}
  Result(Value value, ExactValue exact)
      : outcome_(Outcome::True), value_(value), detail_(exact.packed()) {}

  /// The item cannot be judged, and the run goes on. The first message of each filter is shown.
  static Result error(std::string message) {
    Result result(Outcome::Error);
    result.detail_ = std::move(message);
    return result;
  }

  /// An error that another attempt would only repeat, so none is made.
  static Result final_error(std::string message) {
    return busy(std::move(message), std::numeric_limits<double>::infinity());
  }
  /// A server asked for a pause. Under `calls`, all of this filter's wait, and the item is tried
  /// again without using up its retries.
  static Result busy(std::string message, double seconds) {
    Result result = error(std::move(message));
    result.value_ = Value::of_real(seconds);
    return result;
  }

  /// Reports the cost, in place of the measured time. A cost in the experiment still comes first.
  Result costing(double cost) && {
    cost_ = cost;
    return std::move(*this);
  }

  /// `message` keeps the error's text, or the exact form, alive until the host has read it.
  void write(riffle_result& raw, std::string& message) const {
    raw.outcome = static_cast<std::int32_t>(outcome_);
    raw.has_cost = cost_ ? 1 : 0;
    raw.cost = cost_.value_or(0);
    raw.value = value_.raw();
    if (detail_.empty()) return;
    message = detail_;
    if (outcome_ == Outcome::Error) {
      raw.message = message.c_str();
    } else if (raw.size > offsetof(riffle_result, exact)) {
      raw.exact = message.data();
      raw.exact_length = std::ssize(message);
    }
  }

 private:
  Outcome outcome_;
  Value value_;
  std::optional<double> cost_;
  std::string detail_;  ///< an error's message, or a feature's exact form
};

}  // namespace riffle
