#include "parquet.hpp"

#include <arrow/array.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <system_error>
#include <utility>

#include "arrow_cells.hpp"
#include "limits.hpp"

namespace riffle::tabular {
namespace {

/// Parquet is read from its end, so a pipe or a compressed file is first copied to a file.
arrow::Result<std::shared_ptr<arrow::io::ReadableFile>> seekable(const Source& source,
                                                                 ByteInput& bytes) {
  if (!bytes.live() && !bytes.compressed()) return arrow::io::ReadableFile::Open(source.path);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> copy(std::tmpfile(), std::fclose);
  bool written = copy != nullptr;
  for (std::string chunk; written && bytes.read(chunk, kForever) == Read::Ready; chunk.clear()) {
    written = std::fwrite(chunk.data(), 1, chunk.size(), copy.get()) == chunk.size();
  }
  if (!written || std::fflush(copy.get()) != 0) {
    throw std::system_error(errno, std::generic_category(),
                            source.locate(0, "cannot unpack it to a temporary file"));
  }
  return arrow::io::ReadableFile::Open(::dup(::fileno(copy.get())));
}

/// A dictionary stores a value once, however many rows repeat it, so a file's sizes hide it.
std::int64_t longest_in_dictionary(parquet::RowGroupReader& group, int column) {
  const auto chunk = group.metadata()->ColumnChunk(column);
  if (chunk->type() != parquet::Type::BYTE_ARRAY || !chunk->has_dictionary_page()) return 0;
  const auto pages = group.GetColumnPageReader(column);
  const std::shared_ptr<parquet::Page> page = pages->NextPage();
  if (!page || page->type() != parquet::PageType::DICTIONARY_PAGE) return 0;
  std::int64_t longest = 0;
  std::uint32_t length = 0;
  constexpr std::int64_t kPrefix = sizeof length;
  for (std::int64_t offset = 0; offset + kPrefix <= page->size(); offset += kPrefix + length) {
    std::memcpy(&length, page->data() + offset, kPrefix);
    longest = std::max<std::int64_t>(longest, length);
  }
  return longest;
}

class ParquetReader final : public Reader {
 public:
  ParquetReader(const Source& source, ByteInput& bytes)
      : source_(source), input_(checked(seekable(source, bytes))) {
    parquet::arrow::FileReaderBuilder builder;
    open(builder);
    metadata_ = builder.raw_reader()->metadata();
    batch_size_ = rows_a_batch(*builder.raw_reader());
    rows_.file = build(builder, arrow::TimeUnit::MICRO);
    rows_.batches = checked(rows_.file->GetRecordBatchReader());
    columns_ = flat_columns(*rows_.batches->schema());
    if (columns_.size() > kMaxColumns) {
      source.refuse(0, "it has more columns than the limit of " + std::to_string(kMaxColumns) +
                           "; save fewer");
    }
    cells_.resize(columns_.size());
    open_int96_nanos();
  }

  const std::vector<Column>& columns() const override { return columns_; }
  void select(const std::vector<int>& /*columns*/) override {}
  std::optional<std::int64_t> length() const override { return metadata_->num_rows(); }
  std::int64_t line() const override { return rows_read_; }

  Read next(Deadline /*deadline*/) override {
    if (!advance(rows_) || (nanos_.file && !advance(nanos_))) {
      if (rows_read_ != metadata_->num_rows()) check(arrow::Status::Invalid("rows are missing"));
      return Read::End;
    }
    ++rows_read_;
    row_bytes_ = 0;
    return Read::Ready;
  }

  Value cell(int column) override {
    const Value value = read(column, rows_.row);
    row_bytes_ += value.text().size();
    if (row_bytes_ > kMaxRowBytes) refuse_long_row(rows_read_);
    return value;
  }
  ExactValue exact(int column) const override { return cells_[column].exact(); }

  /// All that Arrow decoded at once, a column at a time.
  Read add_to(Rows& rows, Deadline deadline) override {
    if (next(deadline) == Read::End) return Read::End;
    // The cursor in the INT96 columns has batches of its own, so it keeps step row by row.
    std::vector<std::size_t> lengths(nanos_.file ? 1 : rows_.batch_rows);
    for (int column = 0; column < std::ssize(columns_); ++column) {
      ColumnBuilder& cells = rows.columns[column];
      if (!nanos_.file && add_plain_cells(*rows_.arrays[column], cells, lengths)) continue;
      for (std::int64_t i = 0; i < std::ssize(lengths); ++i) {
        const Value value = read(column, rows_.row + i);
        cells.add_value(value, exact(column));
        lengths[i] += value.text().size();
        rows.bytes += exact(column).packed().size();
      }
    }
    for (std::int64_t i = 0; i < std::ssize(lengths); ++i, ++rows.count) {
      if (lengths[i] > kMaxRowBytes) refuse_long_row(rows_read_ + i);
      rows.bytes += lengths[i] + columns_.size() * sizeof(std::int64_t);
    }
    rows_.row += std::ssize(lengths) - 1;
    rows_read_ += std::ssize(lengths) - 1;
    return Read::Ready;
  }

  // Any other type that is spelled as a text has an exact form.
  bool holds_only_text(int column) const override {
    return columns_[column].type == Value::Type::Text;
  }

 private:
  /// A place in some of the file's columns.
  struct Cursor {
    std::unique_ptr<parquet::arrow::FileReader> file;
    std::unique_ptr<arrow::RecordBatchReader> batches;
    arrow::ArrayVector arrays;
    std::int64_t batch_rows = 0;
    std::int64_t row = 0;
  };

  void open(parquet::arrow::FileReaderBuilder& builder) const {
    parquet::ReaderProperties storage;
    storage.enable_buffered_stream();  // a page at a time, not a row group
    storage.set_page_checksum_verification(true);
    check(builder.Open(input_, storage, metadata_));
  }

  std::unique_ptr<parquet::arrow::FileReader> build(parquet::arrow::FileReaderBuilder& builder,
                                                    arrow::TimeUnit::type int96_unit) const {
    parquet::ArrowReaderProperties decoding(/*use_threads=*/false);
    decoding.set_pre_buffer(false);
    decoding.set_batch_size(batch_size_);
    decoding.set_arrow_extensions_enabled(true);  // UUID and JSON, whoever wrote the file
    decoding.set_coerce_int96_timestamp_unit(int96_unit);
    return checked(builder.properties(decoding)->Build());
  }

  bool advance(Cursor& cursor) const {
    for (++cursor.row; cursor.row >= cursor.batch_rows; cursor.row = 0) {
      const std::shared_ptr<arrow::RecordBatch> batch = checked(cursor.batches->Next());
      if (!batch) return false;
      check(batch->ValidateFull());
      cursor.batch_rows = batch->num_rows();
      cursor.arrays = checked(flat_arrays(*batch));
    }
    return true;
  }

  /// Arrow reads an INT96 timestamp into 64 bits: as microseconds, or as nanoseconds that wrap
  /// around outside the years 1677 to 2262. The two readings together are exact.
  void open_int96_nanos() {
    std::vector<int> leaves;
    nanos_place_.resize(columns_.size(), kNone);
    for (int leaf = 0; leaf < metadata_->num_columns(); ++leaf) {
      const parquet::ColumnDescriptor& stored = *metadata_->schema()->Column(leaf);
      if (stored.physical_type() != parquet::Type::INT96) continue;
      const std::string name = stored.path()->ToDotString();
      if (stored.max_repetition_level() > 0 ||
          std::ranges::count(columns_, name, &Column::name) != 1)
        continue;
      const auto column = std::ranges::find(columns_, name, &Column::name);
      nanos_place_[column - columns_.begin()] = static_cast<int>(leaves.size());
      leaves.push_back(leaf);
    }
    if (leaves.empty()) return;
    parquet::arrow::FileReaderBuilder builder;
    open(builder);
    nanos_.file = build(builder, arrow::TimeUnit::NANO);
    std::vector<int> groups(metadata_->num_row_groups());
    std::iota(groups.begin(), groups.end(), 0);
    nanos_.batches = checked(nanos_.file->GetRecordBatchReader(groups, leaves));
  }

  Value read(int column, std::int64_t row) {
    return cells_[column].read(*rows_.arrays[column], row, int96_nanos(column));
  }

  std::int64_t int96_nanos(int column) const {
    if (nanos_place_[column] == kNone) return 0;
    const auto ticks = [](const Cursor& cursor, int place) {
      return cursor.arrays[place]->data()->GetValues<std::uint64_t>(1)[cursor.row];
    };
    return static_cast<std::int64_t>(ticks(nanos_, nanos_place_[column]) -
                                     1000 * ticks(rows_, column));
  }

  void check(const arrow::Status& status) const {
    if (status.ok()) return;
    if (status.IsOutOfMemory()) throw std::runtime_error(source_.locate(0, status.ToString()));
    source_.refuse(0, "this is not a whole Parquet file (" + status.message() +
                          "); if it is cut short or damaged, copy or download it again");
  }
  template <class T>
  T checked(arrow::Result<T> result) const {
    check(result.status());
    return std::move(result).ValueUnsafe();
  }

  [[noreturn]] void refuse_long_row(std::int64_t row) const {
    source_.refuse(row, "a row is longer than the limit of " + std::to_string(kMaxRowBytes >> 20) +
                            " MiB; shorten it");
  }

  /// Few enough for the longest rows. If those are far past the limit, none is decoded.
  std::int64_t rows_a_batch(parquet::ParquetFileReader& file) const {
    std::int64_t longest = 1;
    const auto allow = [&](std::int64_t bytes) {
      // These are estimates, so the limit itself is left to cell().
      if (bytes > 4 * std::int64_t{kMaxRowBytes}) refuse_long_row(0);
      longest = std::max(longest, bytes);
    };
    try {
      for (int i = 0; i < metadata_->num_row_groups(); ++i) {
        const auto group = file.RowGroup(i);
        const parquet::RowGroupMetaData& sizes = *group->metadata();
        allow(sizes.total_byte_size() / std::max<std::int64_t>(1, sizes.num_rows()));
        std::int64_t coded = 0;
        for (int column = 0; column < sizes.num_columns(); ++column) {
          allow(coded += longest_in_dictionary(*group, column));
        }
      }
    } catch (const parquet::ParquetException& error) {
      check(arrow::Status::IOError(error.what()));
    }
    return std::clamp<std::int64_t>(kBatchBytes / longest, 1, 1024);
  }

  const Source& source_;
  std::shared_ptr<arrow::io::ReadableFile> input_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::int64_t batch_size_ = 0;
  Cursor rows_;
  Cursor nanos_;                  ///< in the INT96 columns, if there are any
  std::vector<int> nanos_place_;  ///< of each column among those
  std::vector<Column> columns_;
  std::vector<ArrowCell> cells_;
  std::int64_t rows_read_ = 0;
  std::size_t row_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Reader> open_parquet(const Source& source, ByteInput& bytes) {
  return std::make_unique<ParquetReader>(source, bytes);
}

}  // namespace riffle::tabular
