// The cells of Arrow arrays of any type, as values with their exact forms.
#pragma once

#include <arrow/type_fwd.h>

#include <riffle/batch.hpp>
#include <riffle/exact_value.hpp>
#include <span>
#include <string>

namespace riffle::tabular {

/// Integer, Real or Bytes where those hold every cell of the type, and otherwise Text.
Value::Type value_type(const arrow::DataType& type);

/// A struct's fields are columns with dotted names.
std::vector<Column> flat_columns(const arrow::Schema& schema);
arrow::Result<arrow::ArrayVector> flat_arrays(const arrow::RecordBatch& batch);

/// A short cut for the commonest arrays, whose cells have no exact form (a NaN has one); false for
/// any other. It adds the length of each text to its row's.
bool add_plain_cells(const arrow::Array& array, ColumnBuilder& cells,
                     std::span<std::size_t> lengths);

/// Reads one cell at a time. What it returns is valid until the next, and while the array lives.
class ArrowCell {
 public:
  /// `more_nanos` are what a timestamp's unit was too coarse for.
  Value read(const arrow::Array& array, std::int64_t row, std::int64_t more_nanos) {
    exact_.clear();
    nested_ = false;
    more_nanos_ = more_nanos;
    return value_at(array, row);
  }
  /// For a Text column that holds any type: a number is spelled, and has an exact form.
  Value read_as_text(const arrow::Array& array, std::int64_t row);
  ExactValue exact() const { return exact_.view(); }

 private:
  using Kind = ExactValue::Kind;

  Value value_at(const arrow::Array& array, std::int64_t row);
  Value integer(std::int64_t value);
  Value real(double exact, double shortest);
  Value truth(bool value);
  Value text(std::string_view value);
  Value bytes(std::string_view value);
  Value digits(Kind kind, std::string spelled);
  Value timestamp(const arrow::Array& array, std::int64_t row);
  Value time(Kind kind, const arrow::Array& array, std::int64_t row, ExactTime value);
  Value extension(const arrow::Array& array, std::int64_t row);
  template <class Array>
  Value list(const arrow::Array& array, std::int64_t row);
  Value map(const arrow::Array& array, std::int64_t row);
  Value record(const arrow::Array& array, std::int64_t row);
  void add_element(const arrow::Array& array, std::int64_t row, std::string& spelled);
  Value keep(std::string spelled);

  std::string spelled_;
  ExactBuilder exact_;
  std::int64_t more_nanos_ = 0;
  bool nested_ = false;  ///< an element has no Value beside it, so its exact form says everything
};

}  // namespace riffle::tabular
