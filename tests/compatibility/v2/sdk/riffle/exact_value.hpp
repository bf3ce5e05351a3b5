// What a Value cannot say: a cell's own type, every digit of it, and how its file spells it.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

#include "riffle/abi.h"
#include "riffle/exact_time.hpp"

namespace riffle {

/// A view of the exact form that may accompany a Value. abi.h specifies its bytes.
class ExactValue {
 public:
  enum class Kind : std::uint8_t {
    None = 0,  ///< the Value says it all; as an element, a missing one
    Bool = RIFFLE_EXACT_BOOL,
    Integer = RIFFLE_EXACT_INTEGER,
    Real = RIFFLE_EXACT_REAL,
    Text = RIFFLE_EXACT_TEXT,
    Bytes = RIFFLE_EXACT_BYTES,
    WideInteger = RIFFLE_EXACT_WIDE_INTEGER,
    Decimal = RIFFLE_EXACT_DECIMAL,
    Uuid = RIFFLE_EXACT_UUID,
    Timestamp = RIFFLE_EXACT_TIMESTAMP,
    Date = RIFFLE_EXACT_DATE,
    TimeOfDay = RIFFLE_EXACT_TIME_OF_DAY,
    Duration = RIFFLE_EXACT_DURATION,
    List = RIFFLE_EXACT_LIST,
    Map = RIFFLE_EXACT_MAP,
    Struct = RIFFLE_EXACT_STRUCT,
    Written = RIFFLE_EXACT_WRITTEN,
    OnlyText = RIFFLE_EXACT_ONLY_TEXT
  };

  ExactValue() = default;
  explicit ExactValue(std::string_view packed) : packed_(packed) {}

  std::string_view packed() const { return packed_; }
  Kind kind() const { return packed_.empty() ? Kind::None : static_cast<Kind>(packed_.front()); }

  /// Of a Bool or an Integer.
  std::int64_t integer() const { return load<std::int64_t>(1); }
  double real() const { return load<double>(1); }
  /// Of a Text, Bytes, WideInteger, Decimal, Uuid or Written.
  std::string_view text() const { return packed_.substr(1); }
  /// Of a Timestamp, Date, TimeOfDay or Duration.
  ExactTime time() const { return load<ExactTime>(1); }
  /// Of a Timestamp: as in Arrow, a name, an offset like +02:00, or empty.
  std::string_view zone() const { return packed_.substr(1 + sizeof(ExactTime)); }

  /// Visits a List's elements, or a Map's or Struct's keys and values in turn.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t at = 1; at < packed_.size();) {
      const auto length = load<std::uint32_t>(at);
      at += sizeof length;
      require(at + length);
      visit(ExactValue(packed_.substr(at, length)));
      at += length;
    }
  }

 private:
  void require(std::size_t length) const {
    if (packed_.size() < length) throw std::length_error("an exact value is cut short");
  }
  template <class T>
  T load(std::size_t at) const {
    require(at + sizeof(T));
    T value{};
    std::memcpy(&value, packed_.data() + at, sizeof value);
    return value;
  }

  std::string_view packed_;
};

/// Makes an exact value: clear it, and call one of the `put` functions.
class ExactBuilder {
 public:
  using Kind = ExactValue::Kind;

  void clear() { packed_.clear(); }
  /// Valid until the builder changes.
  ExactValue view() const { return ExactValue(packed_); }

  void put_bool(bool value) { put_fixed(Kind::Bool, std::int64_t{value ? 1 : 0}); }
  void put_integer(std::int64_t value) { put_fixed(Kind::Integer, value); }
  void put_real(double value) { put_fixed(Kind::Real, value); }
  void put_time(Kind kind, ExactTime time, std::string_view zone = {}) {
    put_fixed(kind, time);
    packed_ += zone;
  }
  /// Any other kind. The elements of a List, Map or Struct follow.
  void put(Kind kind, std::string_view text = {}) {
    packed_ += static_cast<char>(kind);
    if (!text.empty()) packed_ += text;
  }
  /// `fill` puts the element, or nothing if it is missing.
  template <class Fill>
  void put_element(Fill fill) {
    std::uint32_t length = 0;
    const std::size_t start = packed_.append(sizeof length, '\0').size();
    fill();
    length = static_cast<std::uint32_t>(packed_.size() - start);
    std::memcpy(packed_.data() + start - sizeof length, &length, sizeof length);
  }

 private:
  template <class T>
  void put_fixed(Kind kind, const T& value) {
    put(kind, {reinterpret_cast<const char*>(&value), sizeof value});
  }

  std::string packed_;
};

}  // namespace riffle
