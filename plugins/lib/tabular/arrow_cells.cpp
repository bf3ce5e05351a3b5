#include "arrow_cells.hpp"

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/util/float16.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "dates.hpp"
#include "numbers.hpp"

namespace riffle::tabular {
namespace {

using arrow::Type;

constexpr std::string_view kUuid = "arrow.uuid";
constexpr std::string_view kBool8 = "arrow.bool8";

template <class Array>
auto at(const arrow::Array& array, std::int64_t row) {
  return static_cast<const Array&>(array).GetView(row);
}

template <class Array>
std::string decimal_at(const arrow::Array& array, std::int64_t row) {
  return static_cast<const Array&>(array).FormatValue(row);
}

template <class Array>
ExactTime time_at(const arrow::Array& array, std::int64_t row) {
  const std::int64_t ticks = at<Array>(array, row);
  switch (static_cast<const Array::TypeClass&>(*array.type()).unit()) {
    case arrow::TimeUnit::SECOND: return {ticks};
    case arrow::TimeUnit::MILLI: return ExactTime::of_ticks(ticks, 1'000);
    case arrow::TimeUnit::MICRO: return ExactTime::of_ticks(ticks, 1'000'000);
    default: return ExactTime::of_ticks(ticks, ExactTime::kNanosASecond);
  }
}

/// The double with the float's shortest spelling, so that a stored 0.1 equals a written 0.1.
double widen(float value) {
  std::array<char, 32> text{};
  double wide = value;
  std::from_chars(text.begin(), std::to_chars(text.begin(), text.end(), value).ptr, wide);
  return wide;
}

/// The same for 16 bits, which the standard library cannot spell.
double widen(arrow::util::Float16 value) {
  const double exact = value.ToDouble();
  if (!std::isfinite(exact)) return exact;
  for (double scale = 1;; scale *= 10) {
    const double rounded = std::nearbyint(exact * scale) / scale;
    if (arrow::util::Float16::FromDouble(rounded) == value) return rounded;
  }
}

std::string spell_uuid(std::string_view bytes) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) (text += kHex[byte / 16]) += kHex[byte % 16];
  for (const int place : {8, 13, 18, 23}) text.insert(place, 1, '-');
  return text;
}

std::string spell_scalar(const arrow::Array& array, std::int64_t row) {
  const auto scalar = array.GetScalar(row);
  if (!scalar.ok()) throw std::runtime_error(scalar.status().message());
  return (*scalar)->ToString();
}

void add_flat(const arrow::Field& field, std::vector<Column>& columns) {
  if (field.type()->id() != Type::STRUCT)
    return columns.push_back({field.name(), value_type(*field.type())});
  for (const auto& member : field.Flatten()) add_flat(*member, columns);
}

arrow::Status add_flat(const std::shared_ptr<arrow::Array>& array, arrow::ArrayVector& arrays) {
  if (array->type_id() != Type::STRUCT) {
    arrays.push_back(array);
    return arrow::Status::OK();
  }
  const auto members = static_cast<const arrow::StructArray&>(*array).Flatten();
  ARROW_RETURN_NOT_OK(members.status());
  for (const auto& member : *members) ARROW_RETURN_NOT_OK(add_flat(member, arrays));
  return arrow::Status::OK();
}

}  // namespace

std::vector<Column> flat_columns(const arrow::Schema& schema) {
  std::vector<Column> columns;
  for (const auto& field : schema.fields()) add_flat(*field, columns);
  return columns;
}

arrow::Result<arrow::ArrayVector> flat_arrays(const arrow::RecordBatch& batch) {
  arrow::ArrayVector arrays;
  for (const auto& array : batch.columns()) ARROW_RETURN_NOT_OK(add_flat(array, arrays));
  return arrays;
}

Value::Type value_type(const arrow::DataType& type) {
  if (type.id() == Type::DICTIONARY)
    return value_type(*static_cast<const arrow::DictionaryType&>(type).value_type());
  if (type.id() == Type::EXTENSION) {
    const auto& extension = static_cast<const arrow::ExtensionType&>(type);
    const std::string name = extension.extension_name();
    if (name == kUuid || name == kBool8) return Value::Type::Text;
    return value_type(*extension.storage_type());
  }
  if (arrow::is_integer(type.id()) && type.id() != Type::UINT64) return Value::Type::Integer;
  if (arrow::is_floating(type.id())) return Value::Type::Real;
  const bool bytes = type.id() == Type::BINARY || type.id() == Type::LARGE_BINARY ||
                     type.id() == Type::BINARY_VIEW || type.id() == Type::FIXED_SIZE_BINARY;
  return bytes ? Value::Type::Bytes : Value::Type::Text;
}

bool add_plain_cells(const arrow::Array& array, ColumnBuilder& cells,
                     std::span<std::size_t> lengths) {
  const auto add_each = [&]<class Array>(const Array& typed) {
    constexpr bool kReals = std::is_same_v<Array, arrow::DoubleArray>;
    if constexpr (kReals) {
      const std::span reals(typed.raw_values(), typed.length());
      if (std::ranges::any_of(reals, [](double real) { return std::isnan(real); })) return false;
    }
    const bool has_nulls = typed.null_count() > 0;
    for (std::int64_t row = 0; row < typed.length(); ++row) {
      if (has_nulls && typed.IsNull(row)) {
        cells.add_missing();
      } else if constexpr (kReals) {
        cells.add_real(typed.Value(row));
      } else if constexpr (arrow::is_integer_type<typename Array::TypeClass>::value) {
        cells.add_integer(typed.Value(row));
      } else {
        cells.add_text(typed.GetView(row));
        lengths[row] += typed.value_length(row);
      }
    }
    return true;
  };
  switch (array.type_id()) {
    case Type::INT32: return add_each(static_cast<const arrow::Int32Array&>(array));
    case Type::INT64: return add_each(static_cast<const arrow::Int64Array&>(array));
    case Type::DOUBLE: return add_each(static_cast<const arrow::DoubleArray&>(array));
    case Type::STRING: return add_each(static_cast<const arrow::StringArray&>(array));
    case Type::LARGE_STRING: return add_each(static_cast<const arrow::LargeStringArray&>(array));
    default: return false;
  }
}

Value ArrowCell::value_at(const arrow::Array& array, std::int64_t row) {
  using namespace arrow;
  if (array.IsNull(row)) return {};
  switch (array.type_id()) {
    case Type::BOOL: return truth(at<BooleanArray>(array, row));
    case Type::INT8: return integer(at<Int8Array>(array, row));
    case Type::INT16: return integer(at<Int16Array>(array, row));
    case Type::INT32: return integer(at<Int32Array>(array, row));
    case Type::INT64: return integer(at<Int64Array>(array, row));
    case Type::UINT8: return integer(at<UInt8Array>(array, row));
    case Type::UINT16: return integer(at<UInt16Array>(array, row));
    case Type::UINT32: return integer(at<UInt32Array>(array, row));
    case Type::UINT64:
      return digits(Kind::WideInteger, std::to_string(at<UInt64Array>(array, row)));
    case Type::HALF_FLOAT: {
      const auto half = util::Float16::FromBits(at<HalfFloatArray>(array, row));
      return real(half.ToDouble(), widen(half));
    }
    case Type::FLOAT: return real(at<FloatArray>(array, row), widen(at<FloatArray>(array, row)));
    case Type::DOUBLE: return real(at<DoubleArray>(array, row), at<DoubleArray>(array, row));
    case Type::DECIMAL32: return digits(Kind::Decimal, decimal_at<Decimal32Array>(array, row));
    case Type::DECIMAL64: return digits(Kind::Decimal, decimal_at<Decimal64Array>(array, row));
    case Type::DECIMAL128: return digits(Kind::Decimal, decimal_at<Decimal128Array>(array, row));
    case Type::DECIMAL256: return digits(Kind::Decimal, decimal_at<Decimal256Array>(array, row));
    case Type::STRING: return text(at<StringArray>(array, row));
    case Type::LARGE_STRING: return text(at<LargeStringArray>(array, row));
    case Type::STRING_VIEW: return text(at<StringViewArray>(array, row));
    case Type::BINARY: return bytes(at<BinaryArray>(array, row));
    case Type::LARGE_BINARY: return bytes(at<LargeBinaryArray>(array, row));
    case Type::BINARY_VIEW: return bytes(at<BinaryViewArray>(array, row));
    case Type::FIXED_SIZE_BINARY: return bytes(at<FixedSizeBinaryArray>(array, row));
    case Type::TIMESTAMP: return timestamp(array, row);
    case Type::DATE32: {
      const ExactTime midnight{at<Date32Array>(array, row) * std::int64_t{86'400}};
      exact_.put_time(Kind::Date, midnight);
      return keep(iso_date(midnight, false));
    }
    case Type::TIME32: return time(Kind::TimeOfDay, array, row, time_at<Time32Array>(array, row));
    case Type::TIME64: return time(Kind::TimeOfDay, array, row, time_at<Time64Array>(array, row));
    case Type::DURATION:
      return time(Kind::Duration, array, row, time_at<DurationArray>(array, row));
    case Type::LIST: return list<ListArray>(array, row);
    case Type::LARGE_LIST: return list<LargeListArray>(array, row);
    case Type::LIST_VIEW: return list<ListViewArray>(array, row);
    case Type::LARGE_LIST_VIEW: return list<LargeListViewArray>(array, row);
    case Type::FIXED_SIZE_LIST: return list<FixedSizeListArray>(array, row);
    case Type::MAP: return map(array, row);
    case Type::STRUCT: return record(array, row);
    case Type::EXTENSION: return extension(array, row);
    case Type::DICTIONARY: {
      const auto& coded = static_cast<const DictionaryArray&>(array);
      return value_at(*coded.dictionary(), coded.GetValueIndex(row));
    }
    default: return text(spelled_ = spell_scalar(array, row));
  }
}

Value ArrowCell::read_as_text(const arrow::Array& array, std::int64_t row) {
  const Value value = read(array, row, 0);
  const bool is_plain = exact().packed().empty();
  switch (value.type()) {
    case Value::Type::Integer:
      exact_.put_integer(value.integer());
      return keep(std::to_string(value.integer()));
    case Value::Type::Real:
      if (is_plain) exact_.put_real(value.raw().real);
      return keep(shortest_spelling(value.raw().real));
    case Value::Type::Bytes: exact_.put(Kind::Bytes, value.text()); break;
    case Value::Type::Text:
      if (is_plain) exact_.put(Kind::OnlyText);
      break;
    default: break;
  }
  return value;
}

Value ArrowCell::keep(std::string spelled) { return Value::of_text(spelled_ = std::move(spelled)); }

Value ArrowCell::integer(std::int64_t value) {
  if (nested_) exact_.put_integer(value);
  return Value::of_integer(value);
}

Value ArrowCell::real(double exact, double shortest) {
  if (nested_ || exact != shortest) exact_.put_real(exact);
  return std::isnan(exact) && !nested_ ? Value() : Value::of_real(shortest);
}

Value ArrowCell::truth(bool value) {
  exact_.put_bool(value);
  return Value::of_text(value ? "true" : "false");
}

Value ArrowCell::text(std::string_view value) {
  if (nested_) exact_.put(Kind::Text, value);
  return Value::of_text(value);
}

Value ArrowCell::bytes(std::string_view value) {
  if (nested_) exact_.put(Kind::Bytes, value);
  return Value::of_bytes(value);
}

Value ArrowCell::digits(Kind kind, std::string spelled) {
  exact_.put(kind, spelled);
  return keep(std::move(spelled));
}

Value ArrowCell::timestamp(const arrow::Array& array, std::int64_t row) {
  ExactTime moment = time_at<arrow::TimestampArray>(array, row);
  moment.nanos += more_nanos_;
  exact_.put_time(Kind::Timestamp, moment,
                  static_cast<const arrow::TimestampType&>(*array.type()).timezone());
  return keep(iso_date(moment));
}

Value ArrowCell::time(Kind kind, const arrow::Array& array, std::int64_t row, ExactTime value) {
  exact_.put_time(kind, value);
  return keep(spell_scalar(array, row));
}

Value ArrowCell::extension(const arrow::Array& array, std::int64_t row) {
  const auto& extended = static_cast<const arrow::ExtensionArray&>(array);
  const arrow::Array& storage = *extended.storage();
  const std::string name = extended.extension_type()->extension_name();
  if (name == kBool8) return truth(at<arrow::Int8Array>(storage, row) != 0);
  if (name != kUuid) return value_at(storage, row);
  const std::string_view uuid = at<arrow::FixedSizeBinaryArray>(storage, row);
  exact_.put(Kind::Uuid, uuid);
  return keep(spell_uuid(uuid));
}

template <class Array>
Value ArrowCell::list(const arrow::Array& array, std::int64_t row) {
  const auto& lists = static_cast<const Array&>(array);
  exact_.put(Kind::List);
  std::string spelled = "[";
  for (std::int64_t i = 0; i < lists.value_length(row); ++i)
    add_element(*lists.values(), lists.value_offset(row) + i, i > 0 ? spelled += ',' : spelled);
  return keep(std::move(spelled += ']'));
}

Value ArrowCell::map(const arrow::Array& array, std::int64_t row) {
  const auto& maps = static_cast<const arrow::MapArray&>(array);
  exact_.put(Kind::Map);
  std::string spelled = "{";
  for (std::int64_t i = 0; i < maps.value_length(row); ++i) {
    add_element(*maps.keys(), maps.value_offset(row) + i, i > 0 ? spelled += ',' : spelled);
    add_element(*maps.items(), maps.value_offset(row) + i, spelled += ':');
  }
  return keep(std::move(spelled += '}'));
}

Value ArrowCell::record(const arrow::Array& array, std::int64_t row) {
  const auto& records = static_cast<const arrow::StructArray&>(array);
  exact_.put(Kind::Struct);
  std::string spelled = "{";
  for (int i = 0; i < records.num_fields(); ++i) {
    const std::string& name = records.type()->field(i)->name();
    exact_.put_element([&] { exact_.put(Kind::Text, name); });
    add_element(*records.field(i), row, ((spelled += i > 0 ? "," : "") += name) += ':');
  }
  return keep(std::move(spelled += '}'));
}

void ArrowCell::add_element(const arrow::Array& array, std::int64_t row, std::string& spelled) {
  nested_ = true;
  exact_.put_element([&] {
    const Value value = value_at(array, row);
    switch (value.type()) {
      case Value::Type::Missing: spelled += "null"; break;
      case Value::Type::Integer: spelled += std::to_string(value.integer()); break;
      case Value::Type::Real: spelled += shortest_spelling(value.raw().real); break;
      default: spelled += value.text();
    }
  });
}

}  // namespace riffle::tabular
