#include "parquet.hpp"

#include <arrow/array.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/util/float16.h>
#include <parquet/arrow/reader.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <system_error>
#include <utility>

#include "dates.hpp"
#include "limits.hpp"

namespace riffle::tabular {
namespace {

using arrow::Type;

Value::Type type_of(const arrow::DataType& type) {
  if (type.id() == Type::DICTIONARY) {
    return type_of(*static_cast<const arrow::DictionaryType&>(type).value_type());
  }
  if (arrow::is_integer(type.id()) && type.id() != Type::UINT64) return Value::Type::Integer;
  if (arrow::is_floating(type.id())) return Value::Type::Real;
  const bool bytes = type.id() == Type::BINARY || type.id() == Type::LARGE_BINARY ||
                     type.id() == Type::BINARY_VIEW || type.id() == Type::FIXED_SIZE_BINARY;
  return bytes ? Value::Type::Bytes : Value::Type::Text;
}

template <class Array>
auto at(const arrow::Array& array, std::int64_t row) {
  return static_cast<const Array&>(array).GetView(row);
}

/// The double with the float's shortest spelling, so that a stored 0.1 equals a written 0.1.
double widen(float value) {
  std::array<char, 32> text{};
  double wide = value;
  std::from_chars(text.begin(), std::to_chars(text.begin(), text.end(), value).ptr, wide);
  return wide;
}

double seconds_at(const arrow::Array& array, std::int64_t row) {
  constexpr std::array<std::int64_t, 4> kTicksASecond{1, 1'000, 1'000'000, 1'000'000'000};
  const auto unit = static_cast<const arrow::TimestampType&>(*array.type()).unit();
  const auto [whole, part] =
      std::div(at<arrow::TimestampArray>(array, row), kTicksASecond.at(unit));
  return static_cast<double>(whole) +
         static_cast<double>(part) / static_cast<double>(kTicksASecond.at(unit));
}

std::string spell(const arrow::Array& array, std::int64_t row) {
  const auto scalar = array.GetScalar(row);
  if (!scalar.ok()) throw std::runtime_error(scalar.status().message());
  const auto* list = dynamic_cast<const arrow::BaseListScalar*>(scalar->get());
  if (list == nullptr || !list->is_valid) return (*scalar)->ToString();
  std::string text = "[";
  for (std::int64_t i = 0; i < list->value->length(); ++i) {
    (text += i > 0 ? "," : "") += spell(*list->value, i);
  }
  return text + "]";
}

/// `spelled` keeps a text that the array does not hold.
Value value_at(const arrow::Array& array, std::int64_t row, std::string& spelled) {
  if (array.IsNull(row)) return {};
  switch (array.type_id()) {
    case Type::INT8: return Value::of_integer(at<arrow::Int8Array>(array, row));
    case Type::INT16: return Value::of_integer(at<arrow::Int16Array>(array, row));
    case Type::INT32: return Value::of_integer(at<arrow::Int32Array>(array, row));
    case Type::INT64: return Value::of_integer(at<arrow::Int64Array>(array, row));
    case Type::UINT8: return Value::of_integer(at<arrow::UInt8Array>(array, row));
    case Type::UINT16: return Value::of_integer(at<arrow::UInt16Array>(array, row));
    case Type::UINT32: return Value::of_integer(at<arrow::UInt32Array>(array, row));
    case Type::HALF_FLOAT:
      return Value::of_real(
          arrow::util::Float16::FromBits(at<arrow::HalfFloatArray>(array, row)).ToDouble());
    case Type::FLOAT: return Value::of_real(widen(at<arrow::FloatArray>(array, row)));
    case Type::DOUBLE: return Value::of_real(at<arrow::DoubleArray>(array, row));
    case Type::BOOL: return Value::of_text(at<arrow::BooleanArray>(array, row) ? "true" : "false");
    case Type::STRING: return Value::of_text(at<arrow::StringArray>(array, row));
    case Type::LARGE_STRING: return Value::of_text(at<arrow::LargeStringArray>(array, row));
    case Type::STRING_VIEW: return Value::of_text(at<arrow::StringViewArray>(array, row));
    case Type::BINARY: return Value::of_bytes(at<arrow::BinaryArray>(array, row));
    case Type::LARGE_BINARY: return Value::of_bytes(at<arrow::LargeBinaryArray>(array, row));
    case Type::BINARY_VIEW: return Value::of_bytes(at<arrow::BinaryViewArray>(array, row));
    case Type::FIXED_SIZE_BINARY:
      return Value::of_bytes(at<arrow::FixedSizeBinaryArray>(array, row));
    case Type::TIMESTAMP: return Value::of_text(spelled = iso_date(seconds_at(array, row)));
    case Type::DICTIONARY: {
      const auto& coded = static_cast<const arrow::DictionaryArray&>(array);
      const std::int64_t code = coded.GetValueIndex(row);
      return value_at(*coded.dictionary(), code, spelled);
    }
    default: return Value::of_text(spelled = spell(array, row));
  }
}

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

class ParquetReader : public Reader {
 public:
  ParquetReader(const Source& source, ByteInput& bytes) : source_(source) {
    parquet::ReaderProperties storage;
    storage.enable_buffered_stream();  // a page at a time, not a row group
    storage.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties decoding(/*use_threads=*/false);
    decoding.set_pre_buffer(false);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(checked(seekable(source, bytes)), storage));
    metadata_ = builder.raw_reader()->metadata();
    decoding.set_batch_size(rows_a_batch(*builder.raw_reader()));
    file_ = checked(builder.properties(decoding)->Build());
    batches_ = checked(file_->GetRecordBatchReader());
    for (const auto& field : batches_->schema()->fields()) add_columns(*field);
    if (columns_.size() > kMaxColumns) {
      source.refuse(0, "it has more columns than the limit of " + std::to_string(kMaxColumns) +
                           "; save fewer");
    }
    spelled_.resize(columns_.size());
  }

  const std::vector<Column>& columns() const override { return columns_; }
  void select(const std::vector<int>& /*columns*/) override {}
  std::optional<std::int64_t> length() const override { return metadata_->num_rows(); }
  std::int64_t line() const override { return rows_read_; }

  Read next(Deadline /*deadline*/) override {
    for (++row_; row_ >= batch_rows_; row_ = 0) {
      const std::shared_ptr<arrow::RecordBatch> batch = checked(batches_->Next());
      if (!batch) {
        if (rows_read_ != metadata_->num_rows()) check(arrow::Status::Invalid("rows are missing"));
        return Read::End;
      }
      check(batch->ValidateFull());
      batch_rows_ = batch->num_rows();
      arrays_.clear();
      for (const auto& array : batch->columns()) add_arrays(array);
    }
    ++rows_read_;
    row_bytes_ = 0;
    return Read::Ready;
  }

  Value cell(int column) override {
    const Value value = value_at(*arrays_[column], row_, spelled_[column]);
    row_bytes_ += value.text().size();
    if (row_bytes_ > kMaxRowBytes) refuse_long_row(rows_read_);
    return value.type() == Value::Type::Real && std::isnan(*value.number()) ? Value() : value;
  }

 private:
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
    return std::clamp<std::int64_t>(kBatchBytes / longest, 1, 256);
  }

  void add_columns(const arrow::Field& field) {
    if (field.type()->id() != Type::STRUCT) {
      columns_.push_back({field.name(), type_of(*field.type())});
      return;
    }
    for (const auto& member : field.Flatten()) add_columns(*member);
  }

  void add_arrays(const std::shared_ptr<arrow::Array>& array) {
    if (array->type_id() != Type::STRUCT) {
      arrays_.push_back(array);
      return;
    }
    for (const auto& member : checked(static_cast<const arrow::StructArray&>(*array).Flatten()))
      add_arrays(member);
  }

  const Source& source_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::vector<Column> columns_;
  arrow::ArrayVector arrays_;
  std::vector<std::string> spelled_;
  std::int64_t batch_rows_ = 0;
  std::int64_t row_ = 0;
  std::int64_t rows_read_ = 0;
  std::size_t row_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Reader> open_parquet(const Source& source, ByteInput& bytes) {
  return std::make_unique<ParquetReader>(source, bytes);
}

}  // namespace riffle::tabular
