#include "store/table_writer.hpp"

#include <algorithm>

namespace riffle::host {

using h5::check;
using h5::Handle;

void ColumnWriter::append(const void* values, std::size_t rows) {
  const std::array<hsize_t, 2> extent{rows_written_ + rows, width_};
  check(H5Dset_extent(dataset_, extent.data()));
  const h5::Rows added(dataset_, rows_written_, rows, width_);
  check(H5Dwrite(dataset_, type_, added.in_memory, added.in_file, H5P_DEFAULT, values));
  rows_written_ += rows;
}

TableWriter::TableWriter(hid_t file, const std::string& path, const std::string& description,
                         std::size_t chunk_rows, int compression)
    : group_(h5::create_group(file, path)),
      chunk_rows_(std::max<std::size_t>(chunk_rows, 1)),
      compression_(compression) {
  h5::set_attribute(group_, "description", description);
  h5::set_attribute(group_, "committed_rows", 0);
}

void TableWriter::add_column(std::unique_ptr<ColumnWriter> column, Handle type,
                             const ColumnSpec& spec) {
  const int rank = spec.width > 0 ? 2 : 1;
  const std::array<hsize_t, 2> extent{0, spec.width};
  const std::array<hsize_t, 2> limit{H5S_UNLIMITED, spec.width};
  const std::array<hsize_t, 2> chunk{chunk_rows_, spec.width};
  const Handle space(H5Screate_simple(rank, extent.data(), limit.data()));
  const Handle properties = h5::timeless(H5P_DATASET_CREATE);
  check(H5Pset_chunk(properties, rank, chunk.data()));
  if (compression_ > 0 && check(H5Tis_variable_str(type)) == 0) {
    check(H5Pset_shuffle(properties));
    check(H5Pset_deflate(properties, compression_));
  }
  column->dataset_ = Handle(
      H5Dcreate2(group_, spec.name.c_str(), type, space, H5P_DEFAULT, properties, H5P_DEFAULT));
  column->type_ = std::move(type);
  column->width_ = spec.width;
  h5::set_attribute(column->dataset_, "description", spec.description);
  if (!spec.unit.empty()) h5::set_attribute(column->dataset_, "unit", spec.unit);
  columns_.push_back(std::move(column));
}

void TableWriter::write(std::size_t rows) {
  if (rows == 0) return;
  for (const auto& column : columns_) column->write(rows);
}

void TableWriter::commit() {
  if (std::exchange(rows_committed_, rows_written()) == rows_written()) return;
  h5::set_attribute(group_, "committed_rows", static_cast<std::int64_t>(rows_committed_));
}

}  // namespace riffle::host
