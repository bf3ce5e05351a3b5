#include "batch/failures.hpp"

#include <algorithm>
#include <numeric>

#include "store/column_reader.hpp"
#include "support/json.hpp"

namespace riffle::host {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FilterFailures, filter, calls, errors, streak, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failures, evaluations, errors, filters)

namespace {

std::int64_t count_observations(hid_t log) {
  const h5::Handle dataset(H5Dopen2(log, "/windows/observations", H5P_DEFAULT));
  std::array<hsize_t, 2> shape{};
  const h5::Handle space(H5Dget_space(dataset));
  if (H5Sget_simple_extent_ndims(space) != 2) throw std::runtime_error("not a wide column");
  h5::check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  constexpr hsize_t kBlockValues = 1 << 16;
  const hsize_t step = 1 + kBlockValues / std::max<hsize_t>(shape[1], 1);
  std::int64_t sum = 0;
  std::vector<std::int32_t> block;
  for (hsize_t start = 0; start < shape[0]; start += step) {
    const hsize_t count = std::min(step, shape[0] - start);
    block.resize(count * shape[1]);
    const h5::Rows rows(dataset, start, count, shape[1]);
    h5::check(H5Dread(dataset, H5T_NATIVE_INT32, rows.in_memory, rows.in_file, H5P_DEFAULT,
                      block.data()));
    sum = std::accumulate(block.begin(), block.end(), sum);
  }
  return sum;
}

std::vector<std::string> read_filter_names(hid_t log) {
  const h5::Handle dataset(H5Dopen2(log, "/filters/name", H5P_DEFAULT));
  const h5::Handle space(H5Dget_space(dataset));
  const h5::Handle type = h5::text_type(H5T_VARIABLE);
  std::vector<char*> texts(h5::check(H5Sget_simple_extent_npoints(space)));
  void* buffer = static_cast<void*>(texts.data());
  h5::check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer));
  std::vector<std::string> names;
  names.reserve(texts.size());
  for (const char* text : texts) names.emplace_back(text != nullptr ? text : "");
  H5Treclaim(type, space, H5P_DEFAULT, buffer);
  return names;
}

Failures failures_in_evaluations(hid_t log) {
  const std::vector<std::string> names = read_filter_names(log);
  FailureCounter counter;
  ColumnReader<std::int64_t> outcomes(log, "/evaluations", "outcome");
  for (ColumnReader<std::int64_t> filters(log, "/evaluations", "filter"); !filters.done();) {
    const auto filter = static_cast<std::size_t>(filters.take());
    if (filter >= names.size()) throw std::runtime_error("no such filter");
    counter.add(filter, outcomes.take() == RIFFLE_ERROR);
  }
  return counter.failures(names);
}

}  // namespace

Failures Failures::read(hid_t log, const std::string& note) {
  Failures found;
  for (ColumnReader<std::int64_t> counts(log, "/windows", "evaluations"); !counts.done();)
    found.evaluations += counts.take();
  found.errors = found.evaluations - count_observations(log);
  if (found.errors == 0) return found;
  try {
    auto noted = Json::parse(note).get<Failures>();
    if (noted.evaluations == found.evaluations && noted.errors == found.errors) return noted;
  } catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch): the log tells what it can
  }
  return H5Lexists(log, "/evaluations", H5P_DEFAULT) > 0 ? failures_in_evaluations(log) : found;
}

std::string Failures::note() const { return json_text(Json(*this), 1) + "\n"; }

std::int64_t Failures::longest_streak() const {
  return filters.empty() ? 0 : std::ranges::max(filters, {}, &FilterFailures::streak).streak;
}

void FailureCounter::on_item(const ItemRecord& item) {
  for (const riffle_evaluation& evaluation : item.evaluations)
    add(evaluation.filter, evaluation.outcome == RIFFLE_ERROR);
}

void FailureCounter::add(std::size_t filter, bool failed) {
  if (filter >= counts_.size()) counts_.resize(filter + 1);
  Counts& counts = counts_[filter];
  ++counts.calls;
  counts.errors += failed ? 1 : 0;
  counts.streak = failed ? counts.streak + 1 : 0;
  counts.longest_streak = std::max(counts.longest_streak, counts.streak);
}

Failures FailureCounter::failures(const std::vector<std::string>& filters) const {
  Failures found;
  for (std::size_t filter = 0; filter < counts_.size(); ++filter) {
    const Counts& counts = counts_[filter];
    found.evaluations += counts.calls;
    found.errors += counts.errors;
    if (counts.errors == 0) continue;
    found.filters.push_back(
        {filters[filter], counts.calls, counts.errors, counts.longest_streak, ""});
  }
  return found;
}

Failures FailureCounter::failures(const Problem& problem,
                                  const std::vector<std::string>& warnings) const {
  std::vector<std::string> names;
  names.reserve(problem.filters.size());
  for (const Filter& filter : problem.filters) names.push_back(filter.name);
  Failures found = failures(names);
  auto failing = found.filters.begin();
  for (int filter = 0; filter < std::ssize(counts_); ++filter) {
    if (counts_[filter].errors == 0) continue;
    std::string& message = (failing++)->message;
    const auto look_for = [&](const std::string& name) {
      const std::string start = fmt::format("\"{}\" had its first error", name);
      for (const std::string& warning : warnings) {
        if (message.empty() && warning.starts_with(start)) message = warning;
      }
    };
    for (const int feature : problem.features_of[filter]) look_for(problem.features[feature].name);
    look_for(names[filter]);
  }
  return found;
}

}  // namespace riffle::host
