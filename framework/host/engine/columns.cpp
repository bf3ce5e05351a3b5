#include "engine/columns.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <ratio>
#include <riffle/value.hpp>
#include <stdexcept>
#include <utility>

namespace riffle::host {
namespace {

bool bit(const void* bits, std::int64_t index) {
  return ((static_cast<const std::uint8_t*>(bits)[index / 8] >> (index % 8)) & 1) != 0;
}

template <class T>
T cell(const ArrowArray& array, std::int64_t index) {
  return static_cast<const T*>(array.buffers[1])[index];
}

riffle_value read_null(const ArrowArray& /*array*/, std::int64_t /*index*/) { return {}; }

riffle_value read_bool(const ArrowArray& array, std::int64_t index) {
  return Value::of_bool(bit(array.buffers[1], index)).raw();
}

template <class T>
riffle_value read_integer(const ArrowArray& array, std::int64_t index) {
  const T value = cell<T>(array, index);
  if (!std::in_range<std::int64_t>(value)) return Value::of_real(static_cast<double>(value)).raw();
  return Value::of_integer(static_cast<std::int64_t>(value)).raw();
}

template <class T>
riffle_value read_real(const ArrowArray& array, std::int64_t index) {
  const double value = cell<T>(array, index);
  return std::isnan(value) ? riffle_value{} : Value::of_real(value).raw();
}

template <class Offset, std::int32_t Type>
riffle_value read_bytes(const ArrowArray& array, std::int64_t index) {
  const auto start = cell<Offset>(array, index);
  return {Type, 0, 0, static_cast<const char*>(array.buffers[2]) + start,
          cell<Offset>(array, index + 1) - start};
}

template <class T, class Seconds>
riffle_value read_time(const ArrowArray& array, std::int64_t index) {
  return Value::of_time(static_cast<double>(cell<T>(array, index)) * Seconds::num / Seconds::den)
      .raw();
}

void exact_bool(const ArrowArray& array, std::int64_t index, const ArrowSchema& /*field*/,
                ExactBuilder& exact) {
  exact.put_bool(bit(array.buffers[1], index));
}

void exact_unsigned(const ArrowArray& array, std::int64_t index, const ArrowSchema& /*field*/,
                    ExactBuilder& exact) {
  exact.put(ExactValue::Kind::WideInteger, std::to_string(cell<std::uint64_t>(array, index)));
}

template <class T, class Seconds>
void exact_time(const ArrowArray& array, std::int64_t index, const ArrowSchema& field,
                ExactBuilder& exact) {
  const std::string_view format = field.format;
  const std::string_view zone = format.substr(std::min(format.size(), std::strlen("tsn:")));
  exact.put_time(ExactValue::Kind::Timestamp,
                 ExactTime::of_ticks(cell<T>(array, index) * Seconds::num, Seconds::den),
                 zone.empty() ? "UTC" : zone);
}

struct Format {
  std::string_view name;
  riffle_value (*read)(const ArrowArray&, std::int64_t);
  void (*read_exact)(const ArrowArray&, std::int64_t, const ArrowSchema&, ExactBuilder&) = nullptr;
};

template <class T, class Seconds>
constexpr Format time_format(std::string_view name) {
  return {name, read_time<T, Seconds>, exact_time<T, Seconds>};
}

bool is_null(const ArrowArray& array, std::int64_t index) {
  return array.n_buffers > 0 && array.buffers[0] != nullptr && !bit(array.buffers[0], index);
}

// Format strings of the Arrow C data interface. A timestamp's is followed by its time zone.
constexpr std::array kFormats{
    Format{"n", read_null},
    Format{"b", read_bool, exact_bool},
    Format{"c", read_integer<std::int8_t>},
    Format{"C", read_integer<std::uint8_t>},
    Format{"s", read_integer<std::int16_t>},
    Format{"S", read_integer<std::uint16_t>},
    Format{"i", read_integer<std::int32_t>},
    Format{"I", read_integer<std::uint32_t>},
    Format{"l", read_integer<std::int64_t>},
    Format{"L", read_integer<std::uint64_t>, exact_unsigned},
    Format{"f", read_real<float>},
    Format{"g", read_real<double>},
    Format{"u", read_bytes<std::int32_t, RIFFLE_TEXT>},
    Format{"U", read_bytes<std::int64_t, RIFFLE_TEXT>},
    Format{"z", read_bytes<std::int32_t, RIFFLE_BYTES>},
    Format{"Z", read_bytes<std::int64_t, RIFFLE_BYTES>},
    time_format<std::int32_t, std::ratio<86400>>("tdD"),
    time_format<std::int64_t, std::milli>("tdm"),
    time_format<std::int64_t, std::ratio<1>>("tss"),
    time_format<std::int64_t, std::milli>("tsm"),
    time_format<std::int64_t, std::micro>("tsu"),
    time_format<std::int64_t, std::nano>("tsn"),
};

std::string folded(std::string_view name) {
  name.remove_prefix(std::min(name.size(), name.find_first_not_of(" \t")));
  std::string result(name.substr(0, name.find_last_not_of(" \t") + 1));
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

}  // namespace

Columns::~Columns() {
  if (schema_.release != nullptr) schema_.release(&schema_);
}

void Columns::adopt(ArrowSchema* schema) {
  if (schema_.release != nullptr) throw std::invalid_argument("it set its columns twice");
  schema_ = *schema;
  schema->release = nullptr;
  if (std::string_view(schema_.format) != "+s")
    throw std::invalid_argument("its schema is not a record batch's");
  for (std::int64_t i = 0; i < schema_.n_children; ++i) {
    const ArrowSchema& field = *schema_.children[i];
    const std::string_view format = field.format;
    const auto* known =
        std::ranges::find(kFormats, format.substr(0, format.find(':')), &Format::name);
    names_.emplace_back(field.name != nullptr ? field.name : "");
    const bool readable = known != kFormats.end() && field.dictionary == nullptr;
    readers_.push_back(readable ? known->read : nullptr);
    exact_readers_.push_back(readable ? known->read_exact : nullptr);
  }
  std::vector<int> all(names_.size());
  std::iota(all.begin(), all.end(), 0);
  whole_ = view(std::move(all));
}

std::shared_ptr<const ColumnView> Columns::view(std::vector<int> columns) const {
  std::vector<const char*> names(columns.size());
  std::ranges::transform(columns, names.begin(),
                         [&](int column) { return names_[column].c_str(); });
  return std::make_shared<ColumnView>(ColumnView{std::move(columns), std::move(names)});
}

int Columns::find(std::string_view name) const {
  if (const auto exact = std::ranges::find(names_, name); exact != names_.end()) {
    return static_cast<int>(exact - names_.begin());
  }
  const std::string wanted = folded(name);
  if (std::ranges::count(names_, wanted, folded) != 1) return RIFFLE_NONE;
  return static_cast<int>(std::ranges::find(names_, wanted, folded) - names_.begin());
}

riffle_value Columns::read(int column, const riffle_item& item) const {
  const ArrowArray& batch = item.batch->array;
  const ArrowArray& array = *batch.children[column];
  const std::int64_t index = batch.offset + array.offset + item.row;
  return is_null(array, index) ? riffle_value{} : readers_[column](array, index);
}

ExactValue Columns::read_exact(int column, const riffle_item& item, ExactBuilder& scratch) const {
  const riffle_batch& batch = *item.batch;
  if (batch.exact != nullptr && batch.exact[column].offsets != nullptr) {
    const auto& [offsets, bytes] = batch.exact[column];
    return ExactValue({bytes + offsets[item.row], bytes + offsets[item.row + 1]});
  }
  if (exact_readers_[column] == nullptr) return {};
  const ArrowArray& array = *batch.array.children[column];
  const std::int64_t index = batch.array.offset + array.offset + item.row;
  if (is_null(array, index)) return {};
  scratch.clear();
  exact_readers_[column](array, index, *schema_.children[column], scratch);
  return scratch.view();
}

}  // namespace riffle::host
