#include "batch/run_result.hpp"

#include <boost/container_hash/hash.hpp>

#include "run/provenance.hpp"
#include "run/summary.hpp"
#include "store/column_reader.hpp"

namespace riffle::host {
namespace {

double sum_over_windows(hid_t file, const char* column) {
  double sum = 0;
  for (ColumnReader<double> values(file, "/windows", column); !values.done();) sum += values.take();
  return sum;
}

std::size_t hash_answers(hid_t file) {
  std::size_t hash = 0;
  for (const std::string kind : {"matches", "query_errors"}) {
    for (ColumnReader<std::int64_t> counts(file, "/windows", kind); !counts.done();)
      boost::hash_combine(hash, counts.take());
    if (H5Lexists(file, kind.c_str(), H5P_DEFAULT) <= 0) continue;
    // A sum, since an item's queries are logged in the order in which they were decided.
    ColumnReader<std::int64_t> queries(file, "/" + kind, "query");
    for (ColumnReader<std::int64_t> items(file, "/" + kind, "item"); !items.done();)
      hash += boost::hash_value(std::pair{items.take(), queries.take()});
  }
  return hash;
}

/// Without `note`, it leaves out the failures and the answers, which take longer to read.
std::optional<RunResult> read_log(const std::filesystem::path& log, const std::string* note) {
  if (!std::filesystem::exists(log)) return std::nullopt;
  try {
    // Without HDF5's lock, so that a log which someone has open is not taken for a damaged one.
    const h5::Handle file = h5::open_file(log, false);
    if (h5::text_attribute(file, "status") != "complete") return std::nullopt;
    const std::string provenance = h5::text_attribute(file, "provenance").value_or("");
    return RunResult{h5::integer_attribute(file, "committed_items").value_or(0),
                     sum_over_windows(file, "cost"),
                     sum_over_windows(file, "probe_cost"),
                     sum_over_windows(file, "matches"),
                     sum_over_windows(file, "query_errors"),
                     h5::integer_attribute(file, "oracle") == 1,
                     provenance.find(host_hash()) != std::string::npos,
                     note != nullptr ? Failures::read(file, *note) : Failures{},
                     note != nullptr ? hash_answers(file) : 0};
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace

bool RunResult::has_dead_filter() const {
  return is_dead(failures.errors, failures.evaluations, items) ||
         std::ranges::any_of(failures.filters, [&](const FilterFailures& filter) {
           return is_dead(filter.errors, filter.calls, items);
         });
}

bool is_complete_log(const std::filesystem::path& log) {
  return read_log(log, nullptr).has_value();
}

std::optional<RunResult> read_result(const std::filesystem::path& log, const std::string& note) {
  return read_log(log, &note);
}

}  // namespace riffle::host
