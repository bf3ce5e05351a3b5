// A user's Python function as a filter or a feature. This file carries values across; which fields
// a function gets, and as what, is in riffle/embedded/function.py.
#include <python/interpreter.hpp>
#include <python/output.hpp>
#include <riffle/filter.hpp>
#include <vector>

namespace {

using namespace riffle;
using namespace riffle::python;

/// Of an outcome, a feature's two forms, or a Failure of function.py. It points into `returned`.
Result result_of(py::handle returned) {
  if (py::isinstance<py::bool_>(returned)) return returned.cast<bool>();
  if (!py::isinstance<py::tuple>(returned)) {
    const std::string message(text_of(returned.attr("message")));
    return returned.attr("is_final").cast<bool>() ? Result::final_error(message)
                                                  : Result::error(message);
  }
  const auto forms = returned.cast<py::tuple>();
  const Value value = value_of(forms[0]);
  if (py::isinstance<py::bytes>(forms[1]))
    return {value, ExactValue(forms[1].cast<std::string_view>())};
  ExactBuilder exact;
  put_json(forms[1], exact);
  return {value, exact.view()};
}

class PythonFilter : public Filter {
 public:
  ~PythonFilter() override {
    if (thread_ == Thread::Call) {
      const Scope scope;
      Output::shared().restore_other_threads();
    }
    drop(function_, returned_);
  }

  std::vector<Result> evaluate_batch(const Items& items) override {
    return call_on_batch("evaluate_batch", items);
  }
  std::vector<Result> compute_batch(const Items& items) override {
    return call_on_batch("compute_batch", items);
  }

 private:
  void declare(Declaration& plugin) override {
    plugin.summary = "Calls a Python function with the fields that its parameters name";
    plugin.param("python", target_, "FILE:FUNCTION, such as models:is_positive for models.py")
        .required();
    plugin.param("folder", folder_, "Where the file is; by default beside the experiment").path();
    plugin.param("setup", setup_, "A function of that file to call once, before the first item");
    plugin.param("inputs", inputs_, "Other files or folders that decide its results, to be hashed")
        .path();
  }

  void open(FieldContext& context) override {
    const riffle_calls_service& calls = context.calls();
    const std::vector<std::string> inputs = inputs_.value_or(std::vector<std::string>());
    with_python([&] {
      function_ =
          import("riffle.embedded.function")
              .attr("opened")(to_str(target_), to_str(folder_), to_str(setup_),
                              to_tuple(inputs, to_str), to_tuple(context.column_names(), to_str),
                              to_tuple(context.feature_names(), to_str), calls.batch > 0,
                              calls.threaded != 0, calls.timeout);
      for (const py::handle file : function_.attr("files")) {
        context.reads_file(std::string(text_of(file)));
      }
      for (const py::handle name : function_.attr("fields")) {
        fields_.push_back(context.field(std::string(text_of(name))));
      }
      context.define(text_of(function_.attr("definition")));
    });
  }

  void start(FieldContext& context) override {
    with_python([&] {
      if (context.calls().threaded != 0) {
        Output::shared().divert_other_threads();
        thread_ = Thread::Call;
      }
      function_.attr("start")();
    });
  }

  Result evaluate(const Item& /*item*/) override { return call("evaluate"); }
  Result compute(const Item& /*item*/) override { return call("compute"); }

  py::tuple cells() const {
    return to_tuple(fields_,
                    [](const Field& field) { return to_cell(field.read(), field.read_exact()); });
  }

  Result call(const char* method) try {
    return with_python(
        [&] {
          return result_of(returned_ = call_from_any_thread(function_.attr(method), cells()));
        },
        thread_);
  } catch (const std::runtime_error& error) {
    return Result::error(error.what());
  }

  /// What it throws is every item's error.
  std::vector<Result> call_on_batch(const char* method, const Items& items) {
    const auto call_once = [&] {
      py::list rows;
      for ([[maybe_unused]] const Item current : items) rows.append(cells());
      returned_ = call_from_any_thread(function_.attr(method), rows);
      std::vector<Result> results;
      for (const py::handle one : returned_) results.push_back(result_of(one));
      return results;
    };
    return with_python(call_once, thread_);
  }

  std::string target_;
  std::string folder_ = ".";
  std::string setup_;
  std::optional<std::vector<std::string>> inputs_;

  Thread thread_ = Thread::Host;
  py::object function_;
  py::object returned_;  ///< owns the texts of the last call's values
  std::vector<Field> fields_;
};

}  // namespace

RIFFLE_PLUGIN(PythonFilter, "python")
