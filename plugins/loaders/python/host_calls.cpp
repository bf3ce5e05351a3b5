#include "host_calls.hpp"

#include <functional>
#include <python/interpreter.hpp>
#include <vector>

namespace riffle::python {
namespace {

/// Takes the tuple of arguments.
using Body = std::function<Object(const Object&)>;

Body* body_in(PyObject* capsule) {
  return static_cast<Body*>(PyCapsule_GetPointer(capsule, nullptr));
}

PyObject* call_body(PyObject* capsule, PyObject* arguments) noexcept {
  try {
    try {
      const Object result = (*body_in(capsule))(Object::borrow(arguments));
      return Py_NewRef(result ? result.raw() : Py_None);
    } catch (const BadInput& error) {
      PyErr_SetString(import("riffle.plugin").attribute("BadInput").raw(), error.what());
    }
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

Object function_of(Body body) {
  static PyMethodDef definition{"host_call", call_body, METH_VARARGS, nullptr};
  const Object capsule = Object::take(PyCapsule_New(new Body(std::move(body)), nullptr,
                                                    [](PyObject* self) { delete body_in(self); }));
  return Object::take(PyCFunction_New(&definition, capsule.raw()));
}

template <class T>
T from_python(const Object& object) {
  if constexpr (std::is_same_v<T, Object>) {
    return object;
  } else if constexpr (std::is_same_v<T, bool>) {
    return object.truth();
  } else if constexpr (std::is_same_v<T, double>) {
    return object.real();
  } else if constexpr (std::is_same_v<T, std::string>) {
    return std::string(object.text());
  } else {
    if (!std::in_range<T>(object.integer())) throw std::out_of_range("an index is out of range");
    return static_cast<T>(object.integer());
  }
}

template <class Context>
class Calls {
 public:
  Calls(const std::shared_ptr<Context>& context, Object names)
      : context_(context), names_(std::move(names)) {}

  /// `call` takes the context, and then arguments of the given types.
  template <class... Arguments, class Call>
  void add(const char* name, Call call) {
    const Object function =
        function_of([weak = context_, call = std::move(call)](const Object& given) mutable {
          const std::shared_ptr<Context> context = weak.lock();
          if (!context) throw std::logic_error("this run has ended");
          const auto all = [&]<std::size_t... Place>(std::index_sequence<Place...>) {
            return std::tuple<Context&, Arguments...>(*context,
                                                      from_python<Arguments>(given[Place])...);
          }(std::index_sequence_for<Arguments...>());
          if constexpr (std::is_void_v<std::invoke_result_t<Call&, Context&, Arguments...>>) {
            std::apply(call, all);
            return Object();
          } else {
            return to_python(std::apply(call, all));
          }
        });
    if (PyObject_SetAttrString(names_.raw(), name, function.raw()) != 0) throw_pending();
  }

  /// A read-only NumPy view of the span that `locate` returns. It is made anew only if that moves.
  template <class Locate>
  void add_view(const char* name, const char* dtype, Locate locate) {
    add(name, [=, view = Object(), seen = std::span<const std::byte>()](Context& context) mutable {
      const auto bytes = std::as_bytes(locate(context));
      if (!view || bytes.data() != seen.data() || bytes.size() != seen.size()) {
        view = array_over(seen = bytes, dtype);
      }
      return view;
    });
  }

 private:
  static Object array_over(std::span<const std::byte> bytes, const char* dtype) {
    static char nothing = 0;
    // The C API takes char* even for memory that it will not write.
    char* data =
        bytes.empty() ? &nothing : reinterpret_cast<char*>(const_cast<std::byte*>(bytes.data()));
    const Object memory =
        Object::take(PyMemoryView_FromMemory(data, std::ssize(bytes), PyBUF_READ));
    return import("numpy").attribute("frombuffer")(memory, dtype);
  }

  std::weak_ptr<Context> context_;
  Object names_;
};

using State = riffle_state;

/// Finds one of the state's arrays, which has `count` elements.
template <class T>
auto array(const T* State::* values, std::int32_t State::* count = &State::filter_count) {
  return [=](const Run& run) { return std::span(run.state().*values, run.state().*count); };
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
  calls.add("label", &Run::label);
  calls.add("seed", [](Run& run) { return run.host()->seed; });
  calls.add("window", &Run::window);
  calls.add("filter_names", [](Run& run) { return to_tuple(array(&State::filter_names)(run)); });
  calls.add("query_names", [](Run& run) {
    return to_tuple(array(&State::query_names, &State::query_count)(run));
  });
  calls.add("feature_names", [](Run& run) {
    return to_tuple(array(&State::feature_names, &State::feature_count)(run));
  });
  calls.add("queries_of", lists(&State::queries_of));
  calls.add("filters_of", lists(&State::filters_of, &State::query_count));
  calls.add("guards_of", lists(&State::guards_of));
  calls.add("features_of", lists(&State::features_of));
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
  calls.add("evaluations", [](Run& run) {
    return to_tuple(array(&State::evaluations, &State::evaluation_count)(run),
                    [](const riffle_evaluation& evaluation) { return to_python(evaluation); });
  });
  calls.add("signals", [](Run& run) {
    return to_tuple(array(&State::signals, &State::signal_count)(run), [](const riffle_signal& s) {
      return tuple_of(s.kind, s.filter, s.statistic, s.threshold, s.estimate);
    });
  });
  calls.add("column_names", [](Run& run) { return to_tuple(run.column_names()); });
  calls.add("knows_truth", &Run::knows_truth);
  calls.add<int>("true_selectivity", &Run::true_selectivity);
  calls.add<int>("peek", [](Run& run, int filter) {
    const Run::Peek peek = run.peek(filter);
    return tuple_of(static_cast<int>(peek.outcome), peek.own_cost);
  });
}

TableSpec table_spec(const std::string& name, const std::string& description, const Object& columns,
                     bool detail) {
  TableSpec spec{name, description, {}, detail};
  for (int i = 0; i < columns.size(); ++i) {
    const auto text = [&](int part) { return std::string(columns[i][part].text()); };
    spec.columns.push_back(
        {text(0), text(1), text(2), columns[i][3].truth(), columns[i][4].truth()});
  }
  return spec;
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

  const auto tables = std::make_shared<std::vector<Table>>();
  calls.add<string, string, Object, bool>("table", [tables](Run& run, const auto&... spec) {
    tables->push_back(run.table(table_spec(spec...)));
    return tables->size() - 1;
  });
  calls.add<int, Object>("add_row", [tables](Run& run, int table, const Object& values) {
    std::vector<double> row(values.size());
    for (int i = 0; i < std::ssize(row); ++i) row[i] = values[i].real();
    tables->at(table).add(run.item(), row);
  });
}

/// Python names a field by its place in the list that this returns.
std::shared_ptr<std::vector<Field>> add_fields(Calls<Run>& calls) {
  auto fields = std::make_shared<std::vector<Field>>();
  calls.add<std::string>("field", [fields](Run& run, const std::string& name) {
    fields->push_back(run.field(name));
    return fields->size() - 1;
  });
  calls.add<int>("read", [fields](Run&, int field) { return fields->at(field).read(); });
  return fields;
}

std::pair<Object, std::shared_ptr<std::vector<Field>>> run_calls(const std::shared_ptr<Run>& run) {
  const Object names = import("types").attribute("SimpleNamespace")();
  Calls calls(run, names);
  add_problem(calls);
  add_estimates(calls);
  add_item(calls);
  add_logging(calls);
  return {names, add_fields(calls)};
}

}  // namespace

Object to_python(const riffle_evaluation& evaluation) {
  return tuple_of(evaluation.filter, evaluation.outcome, evaluation.purpose, evaluation.cost,
                  evaluation.own_cost);
}

Object host_calls(const std::shared_ptr<Run>& run) { return run_calls(run).first; }

Object host_calls(const std::shared_ptr<Window>& window) {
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
    return current.read(position, fields->at(field));
  });
  calls.add<int>("text", &Window::text);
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
