// A user's Python function as a filter or a feature. This file carries values across; which fields
// a function gets, and as what, is in riffle/embedded/function.py.
#include <python/interpreter.hpp>
#include <riffle/filter.hpp>
#include <vector>

namespace {

using namespace riffle;
using namespace riffle::python;

class PythonFilter : public Filter {
 public:
  ~PythonFilter() override { drop(function_, feature_); }

 private:
  void declare(Declaration& plugin) override {
    plugin.summary = "Calls a Python function with the fields that its parameters name";
    plugin.param("python", target_, "FILE:FUNCTION, such as models:is_positive for models.py")
        .required();
    plugin.param("folder", folder_, "Where the file is; by default beside the experiment").path();
    plugin.param("setup", setup_, "A function of that file to call once, before the first item");
  }

  void open(FieldContext& context) override {
    with_python([&] {
      function_ = import("riffle.embedded.function")
                      .attr("Function")(to_str(context.label()), to_str(target_), to_str(folder_),
                                        to_str(setup_), to_tuple(context.column_names(), to_str),
                                        to_tuple(context.feature_names(), to_str));
      for (const py::handle file : function_.attr("files")) {
        context.reads_file(std::string(text_of(file)));
      }
      for (const py::handle name : function_.attr("fields")) {
        fields_.push_back(context.field(std::string(text_of(name))));
      }
    });
  }

  void start(FieldContext& /*context*/) override {
    with_python([&] { function_.attr("start")(); });
  }

  Result evaluate(const Item& /*item*/) override {
    return call("evaluate", [](const py::object& passed) { return passed.cast<bool>(); });
  }

  Result compute(const Item& /*item*/) override {
    return call("compute", [&](const py::tuple& forms) {
      feature_ = forms[0];
      return Result(value_of(feature_), ExactValue(forms[1].cast<std::string_view>()));
    });
  }

  template <class Convert>
  Result call(const char* method, Convert convert) try {
    const auto read = [](const Field& field) { return to_cell(field.read(), field.read_exact()); };
    return with_python([&] { return convert(function_.attr(method)(to_tuple(fields_, read))); });
  } catch (const std::runtime_error& error) {
    return Result::error(error.what());
  }

  std::string target_;
  std::string folder_ = ".";
  std::string setup_;

  py::object function_;
  py::object feature_;  ///< owns the text of the last value
  std::vector<Field> fields_;
};

}  // namespace

RIFFLE_PLUGIN(PythonFilter, "python")
