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

StringTables::StringTables(TableFile& file, TraceTable& stops, const std::string& kind,
                           const std::string& name, const std::string& what)
    : stops_(stops),
      stop_name_(name + "_stop"),
      stop_(stops.column<std::int64_t>(
          {stop_name_,
           fmt::format("Where its {} ends in /{}_{}, and the next one starts", what, kind, name)})),
      table_(file, fmt::format("/{}_{}", kind, name),
             fmt::format("Each byte of the {}s in {}", what, stops.path()), 0, 32768),
      bytes_(table_.column<std::uint8_t>({"byte", "The " + what + "s, one after another"})) {}

void StringTables::add(std::string_view bytes) {
  if (!bytes.empty())
    bytes_.add(std::span(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()));
  stop_.add(length_ += std::ssize(bytes));
}

void StringTables::copy(const EarlierTrace& earlier, std::int64_t items) {
  std::vector<std::int64_t> last(stops_.width());
  earlier.read(stops_.path() + "/" + stop_name_, H5T_NATIVE_INT64, last.size(), items - 1, 1,
               last.data());
  length_ = last.back();
  table_.copy(earlier, length_);
}

ValueTables::ValueTables(TableFile& file, const std::string& kind, std::size_t width)
    : values_(file, "/" + kind + "_values", "Each item, with a column for each " + kind, width),
      type_(values_.column<std::uint8_t>(
          {"type", "0 missing, 1 bool, 2 integer, 3 real, 4 text, 5 bytes, 6 time"})),
      integer_(values_.column<std::int64_t>({"integer", "A bool or an integer; otherwise 0"})),
      real_(values_.column<double>({"real", "Any number, or a time in seconds; otherwise NaN"})),
      texts_(file, values_, kind, "text", "text"),
      exact_stops_(file, "/" + kind + "_exact_values", "Each item, with a column for each " + kind,
                   width),
      exact_forms_(file, exact_stops_, kind, "exact", "exact form") {}

void ValueTables::add(const riffle_value& value, ExactValue exact) {
  const bool has_text = value.type == RIFFLE_TEXT || value.type == RIFFLE_BYTES;
  const bool is_whole = value.type == RIFFLE_BOOL || value.type == RIFFLE_INTEGER;
  type_.add(static_cast<std::uint8_t>(value.type));
  integer_.add(is_whole ? value.integer : 0);
  real_.add(has_text ? kUnknown : Value(value).number().value_or(kUnknown));
  texts_.add(has_text ? Value(value).text() : "");
  exact_forms_.add(exact.packed());
}

void ValueTables::spill() {
  values_.spill();
  texts_.spill();
  exact_stops_.spill();
  exact_forms_.spill();
}

void ValueTables::copy(const EarlierTrace& earlier, std::int64_t items) {
  if (items == 0) return;
  values_.copy(earlier, items);
  texts_.copy(earlier, items);
  if (earlier.has(exact_stops_.path())) {
    exact_stops_.copy(earlier, items);
    exact_forms_.copy(earlier, items);
    return;
  }
  // A trace of release 0.1 has no exact forms.
  for (std::int64_t item = 0; item < items; ++item) {
    for (std::size_t i = 0; i < exact_stops_.width(); ++i) exact_forms_.add("");
    exact_stops_.spill();
  }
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
