// What a filter can read of an item, and what it gives back.
#pragma once

#include <riffle/abi.h>

#include <cstdint>
#include <memory>
#include <riffle/value.hpp>
#include <string>
#include <vector>

namespace riffle::host {

class HeldBatch;

/// An item, with the rows that it lies in.
struct Arrival {
  riffle_item raw{};
  std::shared_ptr<HeldBatch> batch;
};

/// What running a filter or a feature gave, and its own cost.
struct Charge {
  std::uint8_t outcome = RIFFLE_ERROR;
  double cost = 0;
};

/// A feature's value, with its own copy of the bytes.
struct KeptValue {
  void keep(const riffle_result& result) {
    number = result.value;
    bytes = Value(result.value).text();
    exact = std::string_view(result.exact, result.exact_length);
  }
  riffle_value view() const {
    return {number.type, number.integer, number.real, bytes.data(), std::ssize(bytes)};
  }

  riffle_value number{};
  std::string bytes;
  std::string exact;
};

struct ItemFields : Arrival {
  std::vector<KeptValue> values;  ///< of each feature
};

/// A plugin's result for one item of a call.
struct Reply {
  Charge charge;
  bool reports_cost = false;
  KeptValue value;
  std::string message;

  bool failed() const { return charge.outcome == RIFFLE_ERROR; }
  /// Of an error: the seconds that it asks to be left alone for, or NaN.
  double pause() const { return value.number.type == RIFFLE_REAL ? value.number.real : kUnknown; }
};

}  // namespace riffle::host
