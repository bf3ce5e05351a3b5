// Each row of a file, or of a live pipe, is an item.
#include <exception>
#include <numeric>
#include <riffle/workload.hpp>
#include <tabular/reader.hpp>

namespace {

using namespace riffle;
using tabular::Read;

class TableWorkload : public Workload {
  void declare(Declaration& plugin) override {
    plugin.summary = "The rows of a CSV, TSV, JSON Lines or Parquet file, or of a live pipe";
    plugin.param("path", source_.path, "The file, compressed or not; \"-\" is standard input")
        .path()
        .required();
    source_.options.declare(plugin);
  }

  void open(Setup& setup) override {
    source_.warning = [&setup](const std::string& message) { setup.warn(message); };
    reader_ = tabular::open_table(source_);
    std::vector<int> all(reader_->columns().size());
    std::iota(all.begin(), all.end(), 0);
    reader_->select(all);
    setup.columns(reader_->columns());
    if (const auto rows = reader_->length()) setup.length(*rows);
  }

  Batch next(Context& /*context*/) override {
    if (refusal_) std::rethrow_exception(refusal_);
    tabular::Rows rows;
    for (const Column& column : reader_->columns()) rows.columns.emplace_back(column.type);
    Read status = Read::Ready;
    try {
      // Rows in hand are answered at once, rather than kept until a pipe has more.
      while (status == Read::Ready && rows.count < kBatchRows && rows.bytes < kBatchBytes)
        status = reader_->add_to(rows, rows.count == 0 ? tabular::soon() : tabular::kNoWait);
    } catch (const BadInput&) {
      if (rows.count == 0) throw;
      refusal_ = std::current_exception();  // the rows before the bad one still get their answers
    }
    if (rows.count == 0) return status == Read::End ? Batch::end() : Batch::not_yet();
    Batch batch(rows.count);
    for (int i = 0; i < std::ssize(rows.columns); ++i) {
      if (reader_->holds_only_text(i)) rows.columns[i].mark_only_text();
      batch.add_column(std::move(rows.columns[i]));
    }
    return batch;
  }

  static constexpr std::int64_t kBatchRows = 4096;

  tabular::Source source_;
  std::unique_ptr<tabular::Reader> reader_;
  std::exception_ptr refusal_;
};

}  // namespace

RIFFLE_PLUGIN(TableWorkload, "table")
