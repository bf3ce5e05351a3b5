// Rows that are in the caller's memory. They come as Arrow C streams, one after another.
#include <arrow/array.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include <numeric>
#include <riffle/workload.hpp>
#include <tabular/arrow_cells.hpp>
#include <tabular/limits.hpp>
#include <utility>

namespace {

using namespace riffle;

/// Null at the end, and a released stream for a fault. The stream is the callee's to take.
using NextStream = ArrowArrayStream* (*)();
thread_local NextStream offered = nullptr;

template <class T>
T checked(arrow::Result<T> result) {
  if (!result.ok()) throw BadInput("the rows cannot be read: " + result.status().message());
  return std::move(result).ValueUnsafe();
}

class Frame : public Workload {
  void declare(Declaration& plugin) override {
    plugin.summary = "The rows that riffle.answer or riffle.stream was given";
    plugin.param("rows", identity_, "Their hash, or a random name if they could not be hashed");
    plugin
        .param("path", path_,
               R"("-" for an iterator: it may keep the run waiting, and its types may vary)")
        .path();
  }

  void open(Setup& setup) override {
    next_stream_ = std::exchange(offered, nullptr);
    if (next_stream_ == nullptr || !open_stream())
      throw BadInput("its rows were in memory; give them to riffle.answer again");
    columns_ = tabular::flat_columns(*reader_->schema());
    if (columns_.size() > tabular::kMaxColumns)
      throw BadInput("there may be at most " + std::to_string(tabular::kMaxColumns) + " columns");
    if (path_) {
      for (Column& column : columns_) column.type = Value::Type::Text;
    }
    setup.columns(columns_);
  }

  Batch next(Context& /*context*/) override {
    while (!whole_ || row_ == whole_->num_rows()) {
      row_ = 0;
      whole_ = checked(reader_->Next());
      if (!whole_ && !open_stream()) return Batch::end();
    }
    const auto rows = whole_->Slice(row_, rows_at_once_);
    row_ += rows->num_rows();
    const std::vector<Column> present = tabular::flat_columns(*rows->schema());
    const arrow::ArrayVector arrays = checked(tabular::flat_arrays(*rows));
    std::vector<std::size_t> lengths(rows->num_rows());
    Batch batch(rows->num_rows());
    for (std::size_t place = 0; const Column& column : columns_) {
      if (place >= present.size() || present[place].name != column.name)
        place = std::ranges::find(present, column.name, &Column::name) - present.begin();
      batch.add_column(
          cells_of(column, place < arrays.size() ? arrays[place].get() : nullptr, lengths));
      ++place;
    }
    const auto bytes =
        static_cast<std::int64_t>(std::accumulate(lengths.begin(), lengths.end(), std::size_t{1}));
    rows_at_once_ = std::clamp<std::int64_t>(kBatchBytes * rows->num_rows() / bytes, 1, kMostRows);
    return batch;
  }

  ColumnBuilder cells_of(const Column& column, const arrow::Array* array,
                         std::span<std::size_t> lengths) {
    ColumnBuilder cells(column.type);
    if (path_ || !tabular::add_plain_cells(*array, cells, lengths)) {
      for (std::int64_t row = 0; row < std::ssize(lengths); ++row) {
        if (array == nullptr) {
          cells.add_missing();
          continue;
        }
        const Value value = path_ ? cell_.read_as_text(*array, row) : cell_.read(*array, row, 0);
        cells.add_value(value, cell_.exact());
        lengths[row] += value.text().size() + cell_.exact().packed().size();
      }
    }
    if (column.type == Value::Type::Text) cells.mark_only_text();
    return cells;
  }

  bool open_stream() {
    ArrowArrayStream* stream = next_stream_();
    if (stream != nullptr && stream->release == nullptr)
      throw BadInput("the next row could not be had");
    if (stream != nullptr) reader_ = checked(arrow::ImportRecordBatchReader(stream));
    return stream != nullptr;
  }

  static constexpr std::int64_t kMostRows = 1024;

  std::string identity_;
  std::optional<std::string> path_;

  NextStream next_stream_ = nullptr;
  std::vector<Column> columns_;
  std::shared_ptr<arrow::RecordBatchReader> reader_;
  std::shared_ptr<arrow::RecordBatch> whole_;
  std::int64_t row_ = 0;
  std::int64_t rows_at_once_ = 16;  ///< until their size is known
  tabular::ArrowCell cell_;
};

}  // namespace

/// For the next frame that this thread opens.
extern "C" RIFFLE_EXPORT void riffle_frame_offer(NextStream next) { offered = next; }

RIFFLE_PLUGIN(Frame, "frame")
