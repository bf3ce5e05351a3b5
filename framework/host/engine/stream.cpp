#include "engine/stream.hpp"

#include <cmath>

#include "support/limits.hpp"

namespace riffle::host {
namespace {

std::vector<std::int32_t> checked(std::span<const std::int32_t> indices, std::size_t count,
                                  const char* what) {
  for (const int index : indices) {
    if (index < 0 || std::cmp_greater_equal(index, count)) {
      throw std::invalid_argument(
          fmt::format("it names {} {}, which it has not added", what, index));
    }
  }
  return {indices.begin(), indices.end()};
}

}  // namespace

template <class Body>
auto Stream::during_open(void* context, Body body) {
  auto& self = *static_cast<Stream*>(context);
  return self.workload_.serve([&] {
    if (self.opened_) throw std::invalid_argument("it can describe its stream only in open()");
    return body(self);
  });
}

Stream::Stream(Instance& workload, Problem& problem, bool has_user_queries)
    : workload_(workload),
      problem_(problem),
      functions_(workload.functions<riffle_workload_functions>()) {
  setup_.size = sizeof setup_;
  setup_.context = this;
  setup_.has_user_queries = has_user_queries ? 1 : 0;
  setup_.set_schema = [](void* context, ArrowSchema* schema) {
    during_open(context, [&](Stream& self) { self.columns_.adopt(schema); });
  };
  setup_.set_length = [](void* context, std::int64_t items) {
    during_open(context, [&](Stream& self) { self.length_ = items; });
  };
  setup_.set_flags = [](void* context, std::uint32_t flags) {
    during_open(context, [&](Stream& self) { self.flags_ |= flags; });
  };
  setup_.add_feature = [](void* context, const char* name, double cost) {
    return during_open(context, [&](Stream& self) {
      self.problem_.features.push_back(self.chargeable(name, cost, self.problem_.features.size()));
      return self.own_features_++;
    });
  };
  setup_.add_filter = [](void* context, const riffle_filter_spec* spec) {
    return during_open(
        context, [&](Stream& self) { return self.add_filter(widened<riffle_filter_spec>(spec)); });
  };
  setup_.add_query = [](void* context, const char* name, const std::int32_t* filters,
                        std::int32_t count) {
    return during_open(
        context, [&](Stream& self) { return self.add_query(name, std::span(filters, count)); });
  };
  setup_.add_formula = [](void* context, const char* name, const char* formula, std::int64_t from,
                          std::int64_t until) {
    return during_open(context, [&](Stream& self) {
      return self.add_query({name, {}, formula, self.workload_.use().arguments.where, from, until});
    });
  };
  workload.offer(RIFFLE_SETUP_SERVICE, &setup_);
  const auto watch_new_inputs = [&] {
    for (const auto& file : workload.input_files()) inputs_.try_emplace(file, file);
  };
  watch_new_inputs();
  workload.create();
  workload.call(functions_.open);
  watch_new_inputs();
  opened_ = true;
  // Only now, since a guard may be added after the filter that it guards.
  for (const Filter& filter : problem_.filters) {
    for (const int guard : filter.guards) {
      if (guard < 0 || guard >= own_filters_)
        workload.fail(fmt::format("it names filter {}, which it has not added", guard));
    }
  }

  if (own_filters_ > 0 && functions_.evaluate == nullptr)
    workload.fail("it adds filters but lacks evaluate");
  if (own_features_ > 0 && functions_.compute == nullptr)
    workload.fail("it adds features but lacks compute");
  if (knows_truth() && functions_.true_selectivity == nullptr)
    workload.fail("it lacks true_selectivity");
}

Chargeable Stream::chargeable(const char* name, double cost, std::size_t count) const {
  if (std::cmp_greater_equal(count, limits::kFilters)) {
    workload_.refuse(
        fmt::format("there may be at most {} filters or features; use fewer", limits::kFilters));
  }
  if (cost < 0 || std::isinf(cost))
    throw std::invalid_argument(fmt::format("it gave \"{}\" the cost {}", name, cost));
  return {name, workload_.use().arguments.where,
          std::isnan(cost) ? std::nullopt : std::optional(cost)};
}

int Stream::add_filter(const riffle_filter_spec& spec) {
  Filter filter;
  static_cast<Chargeable&>(filter) = chargeable(spec.name, spec.cost, problem_.filters.size());
  if (spec.selectivity < 0 || spec.selectivity > 1) {
    throw std::invalid_argument(
        fmt::format("it gave \"{}\" the selectivity {}", spec.name, spec.selectivity));
  }
  if (!std::isnan(spec.selectivity)) {
    filter.selectivity = spec.selectivity;
    filter.selectivity_source =
        spec.selectivity_is_firm != 0 ? RIFFLE_FROM_EXPERIMENT : RIFFLE_FROM_WORKLOAD;
  }
  filter.guards.assign(spec.guards, spec.guards + spec.guard_count);
  filter.features =
      checked(std::span(spec.features, spec.feature_count), problem_.features.size(), "feature");
  problem_.filters.push_back(std::move(filter));
  return own_filters_++;
}

int Stream::add_query(const char* name, std::span<const std::int32_t> filters) {
  if (filters.empty()) throw std::invalid_argument(fmt::format("its query \"{}\" is empty", name));
  return add_query({name, checked(filters, problem_.filters.size(), "filter")});
}

int Stream::add_query(Query query) {
  edges_ += std::ssize(query.filters);
  if (problem_.query_count() >= limits::kQueries || edges_ > limits::kEdges) {
    workload_.refuse(
        fmt::format("there may be at most {} queries, with {} filters in all; use fewer",
                    limits::kQueries, limits::kEdges));
  }
  problem_.queries.push_back(std::move(query));
  return problem_.query_count() - 1;
}

std::unique_ptr<HeldBatch> Stream::next() {
  if (ended()) return nullptr;
  auto batch = std::make_unique<HeldBatch>(columns_.schema(), items_read_);
  try {
    status_ = workload_.call(functions_.next, &batch->raw);
  } catch (...) {
    require_same_inputs(true);  // That would be the true cause.
    throw;
  }
  require_same_inputs(false);  // Before any of these rows is answered.
  if (status_ == RIFFLE_END || status_ == RIFFLE_NOT_YET) return nullptr;
  if (status_ == RIFFLE_END_OF_WINDOW || status_ == RIFFLE_END_OF_WARMUP) {
    if (!ends_windows()) workload_.fail("it ended a window without calling setup.ends_windows()");
    return nullptr;
  }
  if (status_ != RIFFLE_ROWS) workload_.fail(fmt::format("next() returned {}", status_));
  check(*batch);
  items_read_ += batch->rows();
  return batch;
}

void Stream::require_same_inputs(bool last) {
  for (auto& [path, input] : inputs_) {
    if (!input.was_rewritten(last)) continue;
    throw InputError(fmt::format(
        "{} has changed while it was being read; the finished items are kept. Start again on a "
        "file that stays as it is, or only grows",
        path.string()));
  }
}

void Stream::check(const HeldBatch& batch) const {
  const ArrowArray& array = batch.raw.array;
  if (array.length < 0 || array.n_children != columns_.count()) {
    workload_.fail(fmt::format("a batch has {} rows and {} columns, where it declared {} columns",
                               array.length, array.n_children, columns_.count()));
  }
  for (int column = 0; column < columns_.count(); ++column) {
    if (array.children[column]->length >= array.offset + array.length) continue;
    workload_.fail(
        fmt::format("column \"{}\" is shorter than its batch", columns_.names()[column]));
  }
  if (!selects_queries() || batch.rows() == 0) return;
  const riffle_lists& lists = batch.raw.queries;
  if (lists.offsets == nullptr) workload_.fail("a batch does not say which queries apply");
  for (const int query : std::span(lists.values, lists.offsets[batch.rows()])) {
    if (query < 0 || query >= problem_.query_count())
      workload_.fail(fmt::format("there is no query {}", query));
  }
}

}  // namespace riffle::host
