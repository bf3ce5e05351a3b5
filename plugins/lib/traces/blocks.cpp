#include "blocks.hpp"

#include <algorithm>
#include <riffle/batch.hpp>

namespace riffle::trace {
namespace {

constexpr std::int64_t kMaxFilters = 100'000;
constexpr std::int64_t kMaxRowText = std::int64_t{1} << 30;

bool is_cost(double cost) { return std::isfinite(cost) && cost >= 0; }

/// Where the first value's string starts, and then where each one's stops.
std::vector<std::int64_t> bounds_in(TraceFile& file, const std::string& dataset, std::int64_t width,
                                    Rows rows) {
  auto bounds = file.read<std::int64_t>(dataset, rows, width);
  const std::int64_t start =
      rows.start > 0 ? file.read<std::int64_t>(dataset, {rows.start - 1, 1}, width).back() : 0;
  bounds.insert(bounds.begin(), start);
  if (start < 0 || !std::ranges::is_sorted(bounds)) file.damaged(dataset + " is out of order");
  return bounds;
}

std::vector<std::int64_t> text_bounds(TraceFile& file, const std::string& kind, std::int64_t width,
                                      Rows rows) {
  return bounds_in(file, "/" + kind + "_values/text_stop", width, rows);
}

/// Empty if the trace has no exact forms.
std::vector<std::int64_t> exact_bounds(TraceFile& file, const std::string& kind, std::int64_t width,
                                       Rows rows) {
  const std::string table = "/" + kind + "_exact_values";
  if (!file.has(table)) return {};
  return bounds_in(file, table + "/exact_stop", width, rows);
}

/// Reads all of it. Throws std::length_error or std::out_of_range if it cannot.
void walk(ExactValue exact, int depth = 0) {
  using enum ExactValue::Kind;
  constexpr int kMaxDepth = 1000;
  const ExactValue::Kind kind = exact.kind();
  if (kind > (depth > 0 ? Struct : OnlyText) || depth > kMaxDepth)
    throw std::out_of_range("an exact value is of no known kind");
  if (kind >= Bool && kind <= Real) exact.integer();
  if (kind >= Timestamp && kind <= Duration) exact.time();
  if (kind >= List && kind <= Struct)
    exact.for_each([&](ExactValue element) { walk(element, depth + 1); });
}

}  // namespace

Chargeables::Chargeables(TraceFile& file, const std::string& kind)
    : outcome_table("/" + kind + "_outcomes") {
  const std::string table = "/" + kind + "s";
  const Rows rows = file.rows(table, kMaxFilters);
  names = file.read_texts(table + "/name", rows);
  stated_costs = file.read<double>(table + "/cost", rows);
  for (const double cost : stated_costs) {
    costs_vary |= std::isnan(cost);
    if (!std::isnan(cost) && !is_cost(cost))
      file.damaged(table + " has a negative or infinite cost");
  }
}

OutcomeBlock::OutcomeBlock(TraceFile& file, const Chargeables& specs, Rows rows)
    : width_(specs.count()) {
  if (width_ == 0) return;
  outcomes_ = file.read<std::uint8_t>(specs.outcome_table + "/outcome", rows, width_);
  if (specs.costs_vary) costs_ = file.read<double>(specs.outcome_table + "/cost", rows, width_);
  const auto is_outcome = [](std::uint8_t code) {
    return code <= RIFFLE_ERROR || code == RIFFLE_BLOCKED;
  };
  if (!std::ranges::all_of(outcomes_, is_outcome))
    file.damaged(specs.outcome_table + " has an unknown outcome");
  if (!std::ranges::all_of(costs_, is_cost))
    file.damaged(specs.outcome_table + " has a cost that is negative or not finite");
}

StringBlock::StringBlock(TraceFile& file, const std::string& dataset,
                         std::vector<std::int64_t> bounds)
    : bounds_(std::move(bounds)) {
  if (bounds_.empty()) return;
  const Rows bytes{bounds_.front(), bounds_.back() - bounds_.front()};
  if (bytes.count > kMaxRowText) file.damaged("an item has more than 1 GiB of text");
  bytes_ = file.read<std::uint8_t>(dataset, bytes);
}

std::string_view StringBlock::at(std::int64_t cell) const {
  if (bytes_.empty()) return "";
  const char* first = reinterpret_cast<const char*>(bytes_.data());
  return {first + (bounds_[cell] - bounds_.front()), first + (bounds_[cell + 1] - bounds_.front())};
}

Rows ValueBlock::fitting(TraceFile& file, const std::string& kind, std::int64_t width, Rows rows) {
  if (width == 0) return rows;
  for (const auto& bounds :
       {text_bounds(file, kind, width, rows), exact_bounds(file, kind, width, rows)}) {
    while (!bounds.empty() && rows.count > 1 &&
           bounds[rows.count * width] - bounds[0] > kBatchBytes)
      --rows.count;
  }
  return rows;
}

ValueBlock::ValueBlock(TraceFile& file, const std::string& kind, std::int64_t width, Rows rows)
    : width_(width) {
  if (width == 0) return;
  const std::string table = "/" + kind + "_values";
  types_ = file.read<std::uint8_t>(table + "/type", rows, width);
  if (std::ranges::any_of(types_, [](std::uint8_t type) { return type > RIFFLE_TIME; }))
    file.damaged(table + " has an unknown type");
  integers_ = file.read<std::int64_t>(table + "/integer", rows, width);
  reals_ = file.read<double>(table + "/real", rows, width);
  texts_ = StringBlock(file, "/" + kind + "_text/byte", text_bounds(file, kind, width, rows));
  exact_forms_ =
      StringBlock(file, "/" + kind + "_exact/byte", exact_bounds(file, kind, width, rows));
  try {
    for (std::int64_t cell = 0; cell < std::ssize(types_); ++cell)
      walk(ExactValue(exact_forms_.at(cell)));
  } catch (const std::logic_error& error) {
    file.damaged(error.what());
  }
}

Value ValueBlock::value(std::int64_t row, int index) const {
  const std::int64_t cell = row * width_ + index;
  const std::int32_t type = types_[cell];
  if (type != RIFFLE_TEXT && type != RIFFLE_BYTES)
    return Value({type, integers_[cell], reals_[cell], nullptr, 0});
  return type == RIFFLE_TEXT ? Value::of_text(texts_.at(cell)) : Value::of_bytes(texts_.at(cell));
}

}  // namespace riffle::trace
