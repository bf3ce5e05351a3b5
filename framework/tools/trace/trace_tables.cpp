#include "trace/trace_tables.hpp"

#include <algorithm>
#include <riffle/value.hpp>

#include "run/run_tables.hpp"

namespace riffle::host {

TraceTable::TraceTable(TableFile& file, std::string path, const std::string& description,
                       std::size_t width, std::size_t chunk_values)
    : path_(std::move(path)),
      width_(width),
      chunk_rows_(std::max<std::size_t>(chunk_values / std::max<std::size_t>(width, 1), 1)),
      table_(file.add_table(path_, description, chunk_rows_)) {}

void TraceTable::copy(const EarlierTrace& earlier, std::int64_t rows) {
  const auto block = static_cast<std::int64_t>(16 * chunk_rows_);
  for (std::int64_t start = 0; start < rows; start += block) {
    for (const auto& copier : copiers_) copier(earlier, start, std::min(block, rows - start));
    spill();
  }
}

OutcomeTable::OutcomeTable(TableFile& file, const std::string& kind, std::size_t width,
                           bool costs_vary)
    : table_(file, "/" + kind + "_outcomes", "Each item, with a column for each " + kind, width,
             16384),
      outcome_(table_.column<std::uint8_t>(
          {"outcome", "0 false, 1 true or computed, 2 error, 4 blocked"})) {
  if (costs_vary)
    cost_ = &table_.column<double>({"cost", "Its own cost; 0 if it was blocked", kCostUnit});
}

void OutcomeTable::add(Charge charge) {
  outcome_.add(charge.outcome);
  if (cost_ != nullptr) cost_->add(charge.cost);
}

void OutcomeTable::mark_measured() const {
  if (cost_ != nullptr) cost_->mark_measured();
}

ValueTables::ValueTables(TableFile& file, const std::string& kind, std::size_t width)
    : path_("/" + kind + "_values"),
      width_(width),
      values_(file, path_, "Each item, with a column for each " + kind, width),
      type_(values_.column<std::uint8_t>(
          {"type", "0 missing, 1 bool, 2 integer, 3 real, 4 text, 5 bytes, 6 time"})),
      integer_(values_.column<std::int64_t>({"integer", "A bool or an integer; otherwise 0"})),
      real_(values_.column<double>({"real", "Any number, or a time in seconds; otherwise NaN"})),
      text_stop_(values_.column<std::int64_t>(
          {"text_stop", "Where its text ends in /" + kind + "_text, and the next one starts"})),
      text_(file, "/" + kind + "_text", "Each byte of the texts in " + path_, 0, 32768),
      bytes_(text_.column<std::uint8_t>({"byte", "The texts, one after another"})) {}

void ValueTables::add(const riffle_value& value) {
  const bool has_text = value.type == RIFFLE_TEXT || value.type == RIFFLE_BYTES;
  const bool is_whole = value.type == RIFFLE_BOOL || value.type == RIFFLE_INTEGER;
  if (has_text) {
    bytes_.add(std::span(static_cast<const std::uint8_t*>(value.data), value.length));
    text_length_ += value.length;
  }
  type_.add(static_cast<std::uint8_t>(value.type));
  integer_.add(is_whole ? value.integer : 0);
  real_.add(has_text ? kUnknown : Value(value).number().value_or(kUnknown));
  text_stop_.add(text_length_);
}

void ValueTables::spill() {
  values_.spill();
  text_.spill();
}

void ValueTables::copy(const EarlierTrace& earlier) {
  if (earlier.items() == 0) return;
  values_.copy(earlier, earlier.items());
  std::vector<std::int64_t> stops(width_);
  earlier.read(path_ + "/text_stop", H5T_NATIVE_INT64, width_, earlier.items() - 1, 1,
               stops.data());
  text_length_ = stops.back();
  text_.copy(earlier, text_length_);
}

SelectivityTable::SelectivityTable(TableFile& file, int filters)
    : table_(file, "/true_selectivities", "Each change of a filter's true selectivity", 0),
      item_(table_.column<std::int64_t>({"item", "The first item for which it holds"})),
      filter_(table_.column<std::int32_t>({"filter", "A row of /filters"})),
      selectivity_(table_.column<double>({"selectivity", "NaN where it is not known"})),
      current_(filters, kUnknown) {}

void SelectivityTable::add(std::int64_t item, int filter, double selectivity) {
  const double before = std::exchange(current_[filter], selectivity);
  if (before == selectivity || (std::isnan(before) && std::isnan(selectivity))) return;
  item_.add(item);
  filter_.add(filter);
  selectivity_.add(selectivity);
  table_.spill();
}

}  // namespace riffle::host
