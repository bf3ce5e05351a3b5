#include "host_calls.hpp"

#include <pybind11/stl.h>

#include <functional>
#include <python/interpreter.hpp>
#include <vector>

namespace riffle::python {
namespace {

template <class Context>
class Calls {
 public:
  Calls(const std::shared_ptr<Context>& context, py::handle names)
      : context_(context), names_(names) {}

  /// `call` takes the context, and then arguments of the given types.
  template <class... Arguments, class Call>
  void add(const char* name, Call call) {
    auto bound = [weak = context_, call = std::move(call)](const Arguments&... arguments) mutable {
      const std::shared_ptr<Context> context = weak.lock();
      if (!context) throw std::logic_error("this run has ended");
      try {
        return std::invoke(call, *context, arguments...);
      } catch (const BadInput& error) {
        PyErr_SetString(import("riffle.plugin").attr("BadInput").ptr(), error.what());
        throw py::error_already_set();
      }
    };
    names_.attr(name) = py::cpp_function(std::move(bound), py::name(name));
  }

  /// A read-only NumPy view of the span that `locate` returns. It is made anew only if that moves.
  template <class Locate>
  void add_view(const char* name, const char* dtype, Locate locate) {
    add(name, [=, view = py::object(), seen = std::string_view()](Context& context) mutable {
      const auto span = locate(context);
      const std::string_view bytes(span.empty() ? "" : reinterpret_cast<const char*>(span.data()),
                                   span.size_bytes());
      if (bytes.data() != seen.data() || bytes.size() != seen.size()) {
        view = import("numpy").attr("frombuffer")(py::memoryview::from_memory(bytes), dtype);
        seen = bytes;
      }
      return view;
    });
  }

 private:
  std::weak_ptr<Context> context_;
  py::handle names_;
};

using State = riffle_state;

/// Finds one of the state's arrays, which has `count` elements.
template <class T>
auto array(const T* State::* values, std::int32_t State::* count = &State::filter_count) {
  return [=](const Run& run) { return std::span(run.state().*values, run.state().*count); };
}

/// Copies one of the state's arrays of names.
auto names_in(const char* const* State::* names, std::int32_t State::* count) {
  return [=](const Run& run) { return to_tuple(array(names, count)(run), to_str); };
}

/// Copies one of the state's arrays of records.
template <class Record>
auto records(const Record* State::* values, std::int32_t State::* count) {
  return [=](const Run& run) {
    return to_tuple(array(values, count)(run), [](const Record& one) { return members_of(one); });
  };
}

/// Copies one of the state's lists of lists, which never change.
auto lists(riffle_lists State::* member, std::int32_t State::* count = &State::filter_count) {
  return [=](const Run& run) {
    const riffle_lists& all = run.state().*member;
    return to_tuple(std::views::iota(0, run.state().*count), [&](int i) {
      return to_tuple(std::span(all.values + all.offsets[i], all.values + all.offsets[i + 1]));
    });
  };
}

void add_problem(Calls<Run>& calls) {
  calls.add("label", [](Run& run) { return to_str(run.label()); });
  calls.add("seed", [](Run& run) { return run.host()->seed; });
  calls.add("window", &Run::window);
  calls.add("in_flight", &Run::in_flight);
  calls.add("filter_names", names_in(&State::filter_names, &State::filter_count));
  calls.add("query_names", names_in(&State::query_names, &State::query_count));
  calls.add("feature_names", names_in(&State::feature_names, &State::feature_count));
  calls.add("queries_of", lists(&State::queries_of));
  calls.add("filters_of", lists(&State::filters_of, &State::query_count));
  calls.add("guards_of", lists(&State::guards_of));
  calls.add("features_of", lists(&State::features_of));
}

py::tuple flattened(std::span<const Term> terms) {
  return to_tuple(
      terms, [](const Term& term) { return py::make_tuple(term.filter, term.need, term.parts); });
}

void add_formulas(Calls<Run>& calls) {
  const auto checked = [](const Run& run, int query) {
    if (query < 0 || query >= run.query_count()) throw py::index_error("there is no such query");
    return query;
  };
  calls.add("has_formulas", &Run::has_formulas);
  calls.add<int>("terms_of",
                 [=](Run& run, int query) { return flattened(run.terms_of(checked(run, query))); });
  calls.add<int>("remainder", [=](Run& run, int query) {
    return flattened(run.is_open(checked(run, query)) ? run.remainder(query)
                                                      : std::span<const Term>());
  });
  calls.add<int, int, bool>("answer_if", [=](Run& run, int query, int filter, bool passed) {
    return static_cast<int>(run.answer_if(checked(run, query), filter, passed));
  });
}

void add_estimates(Calls<Run>& calls) {
  calls.add_view("selectivity", "float64", array(&State::selectivity));
  calls.add_view("own_cost", "float64", array(&State::own_cost));
  calls.add_view("feature_cost", "float64", array(&State::feature_cost, &State::feature_count));
  calls.add_view("cost_is_stated", "bool", array(&State::cost_is_stated));
  calls.add_view("feature_cost_is_stated", "bool",
                 array(&State::feature_cost_is_stated, &State::feature_count));
  calls.add_view("selectivity_source", "uint8", array(&State::selectivity_source));
  calls.add("costs", [](Run& run) {
    return to_tuple(std::views::iota(0, run.filter_count()), [&](int i) { return run.cost(i); });
  });
  calls.add("costs_are_measured", &Run::costs_are_measured);
  calls.add("calibration_items", &Run::calibration_items);
  calls.add("estimates_version", &Run::estimates_version);
  calls.add("updating", &Run::updating);
  calls.add<int, double>("set_selectivity", &Run::set_selectivity);
  calls.add<int, double>("set_cost", &Run::set_cost);
  calls.add<int, double>("track_selectivity", &Run::track_selectivity);
  calls.add<int, double>("track_cost", &Run::track_cost);
  calls.add<int, double>("track_feature_cost", &Run::track_feature_cost);
  calls.add<bool>("set_updating", &Run::set_updating);
}

void add_item(Calls<Run>& calls) {
  calls.add("item", &Run::item);
  calls.add("slot", &Run::slot);
  calls.add("items_seen", &Run::items_seen);
  calls.add("item_cost", &Run::item_cost);
  calls.add_view("outcome", "uint8", array(&State::outcome));
  calls.add_view("answer", "uint8", array(&State::answer, &State::query_count));
  calls.add_view("feature_paid", "bool", array(&State::feature_paid, &State::feature_count));
  calls.add_view("feature_payment", "float64",
                 array(&State::feature_payment, &State::feature_count));
  calls.add_view("open_queries", "int32", array(&State::open_queries));
  calls.add_view("open_edges", "int32", array(&State::open_edges));
  calls.add_view("unmet_guards", "int32", array(&State::unmet_guards));
  calls.add_view("pending_filters", "int32", array(&State::pending_filters, &State::query_count));
  calls.add("evaluations", records(&State::evaluations, &State::evaluation_count));
  calls.add("signals", records(&State::signals, &State::signal_count));
  calls.add("column_names", [](Run& run) { return to_tuple(run.column_names(), to_str); });
  calls.add("knows_truth", &Run::knows_truth);
  calls.add<int>("true_selectivity", &Run::true_selectivity);
  calls.add<int>("peek", [](Run& run, int filter) {
    const Run::Peek peek = run.peek(filter);
    return std::pair(static_cast<int>(peek.outcome), peek.own_cost);
  });
}

void add_promise(Calls<Run>& calls) {
  calls.add("promised_recall", &Run::promised_recall);
  calls.add("promised_confidence", &Run::promised_confidence);
  calls.add("is_pooled", &Run::is_pooled);
  calls.add<int>("granted", &Run::granted);
  calls.add<int>("account", [](Run& run, int query) {
    const riffle_account account = run.account(query);
    return py::make_tuple(account.found, account.slack, account.least_chance);
  });
}

void add_logging(Calls<Run>& calls) {
  using std::string;
  calls.add<string>("warn", &Run::warn);
  calls.add<string>("reads_file", &Run::reads_file);
  calls.add<double, double, int>("test", &Run::test);
  calls.add<string, double>("metric", &Run::metric);
  calls.add<std::uint8_t, int, double, double, double>(
      "signal", [](Run& run, std::uint8_t kind, int filter, auto... evidence) {
        run.signal(static_cast<SignalKind>(kind), filter, {evidence...});
      });
  calls.add<string, int, double, double, double>(
      "decide", [](Run& run, const string& kind, int filter, auto... evidence) {
        run.decide(kind.c_str(), filter, {evidence...});
      });
}

/// Python names a table by its place among those that the plugin has declared.
void add_tables(Calls<Run>& calls) {
  using std::string;
  using Columns = std::vector<std::tuple<string, string, string, bool, bool>>;
  const auto tables = std::make_shared<std::vector<Table>>();
  calls.add<string, string, Columns, bool>(
      "table", [tables](Run& run, const string& name, const string& about, const Columns& columns,
                        bool detail) {
        TableSpec spec{name, about, {}, detail};
        for (const auto& column : columns)
          spec.columns.push_back(std::make_from_tuple<TableColumn>(column));
        tables->push_back(run.table(spec));
        return tables->size() - 1;
      });
  calls.add<int, std::vector<double>>("add_row", [tables](Run& run, int table, const auto& row) {
    tables->at(table).add(run.item(), row);
  });
}

/// The same for fields. It returns their list.
std::shared_ptr<std::vector<Field>> add_fields(Calls<Run>& calls) {
  auto fields = std::make_shared<std::vector<Field>>();
  calls.add<std::string>("field", [fields](Run& run, const std::string& name) {
    fields->push_back(run.field(name));
    return fields->size() - 1;
  });
  calls.add<int>("read", [fields](Run&, int field) { return to_object(fields->at(field).read()); });
  return fields;
}

auto run_calls(const std::shared_ptr<Run>& run) {
  const py::object names = import("types").attr("SimpleNamespace")();
  Calls calls(run, names);
  add_problem(calls);
  add_formulas(calls);
  add_estimates(calls);
  add_item(calls);
  add_promise(calls);
  add_logging(calls);
  add_tables(calls);
  return std::pair(names, add_fields(calls));
}

}  // namespace

py::tuple members_of(const riffle_evaluation& evaluation) {
  return py::make_tuple(evaluation.filter, evaluation.outcome, evaluation.purpose, evaluation.cost,
                        evaluation.own_cost);
}

py::tuple members_of(const riffle_signal& signal) {
  return py::make_tuple(signal.kind, signal.filter, signal.statistic, signal.threshold,
                        signal.estimate);
}

py::tuple members_of(const riffle_answer& answer) {
  return py::make_tuple(answer.position, answer.outcome, answer.time);
}

py::object host_calls(const std::shared_ptr<Run>& run) { return run_calls(run).first; }

py::object host_calls(const std::shared_ptr<Window>& window) {
  const auto run = run_calls(window);
  Calls calls(window, run.first);
  calls.add("index", &Window::index);
  calls.add("first_item", &Window::first_item);
  calls.add("size", &Window::size);
  calls.add_view("answered", "bool", [](const Window& current) {
    const auto* service = static_cast<const riffle_window_service*>(
        current.host()->service(current.host()->context, RIFFLE_WINDOW_SERVICE));
    return std::span(service->window->answered, current.size());
  });
  calls.add<int, int>("read_at", [fields = run.second](Window& current, int position, int field) {
    return to_object(current.read(position, fields->at(field)));
  });
  calls.add<int>("text", [](Window& current, int at) { return to_str(current.text(at)); });
  calls.add("has_text", &Window::has_text);
  calls.add("require_text", &Window::require_text);
  calls.add("deadline", &Window::deadline);
  calls.add("time_used", &Window::time_used);
  calls.add("on_wall_clock", &Window::on_wall_clock);
  calls.add("finishes_plan", &Window::finishes_plan);
  calls.add("is_warmup", &Window::is_warmup);
  calls.add<double, double>("plan", &Window::plan);
  calls.add<double, double, double>("estimate_recall", &Window::estimate_recall);
  return run.first;
}

}  // namespace riffle::python
