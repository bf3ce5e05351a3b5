// A user's Python function as a filter or a feature. This file carries values across; which fields
// a function gets, and as what, is in riffle/embedded/function.py.
#include <python/interpreter.hpp>
#include <riffle/filter.hpp>
#include <vector>

namespace {

using namespace riffle;
using python::Object;

class PythonFilter : public Filter {
 public:
  ~PythonFilter() override { python::drop(function_, feature_); }

 private:
  void declare(Declaration& plugin) override {
    plugin.summary = "Calls a Python function with the fields that its parameters name";
    plugin.param("python", target_, "FILE:FUNCTION, such as models:is_positive for models.py")
        .required();
    plugin.param("folder", folder_, "Where the file is; by default beside the experiment").path();
    plugin.param("setup", setup_, "A function of that file to call once, before the first item");
  }

  void open(FieldContext& context) override {
    const python::Scope scope;
    function_ = python::import("riffle.embedded.function")
                    .attribute("Function")(context.label(), target_, folder_, setup_,
                                           python::to_tuple(context.column_names()),
                                           python::to_tuple(context.feature_names()));
    const Object files = function_.attribute("files");
    for (int i = 0; i < files.size(); ++i) context.reads_file(std::string(files[i].text()));
    const Object names = function_.attribute("fields");
    for (int i = 0; i < names.size(); ++i) {
      fields_.push_back(context.field(std::string(names[i].text())));
    }
  }

  void start(FieldContext& /*context*/) override {
    const python::Scope scope;
    function_.attribute("start")();
  }

  Result evaluate(const Item& /*item*/) override {
    return call("evaluate", [](const Object& passed) { return Result(passed.truth()); });
  }

  Result compute(const Item& /*item*/) override {
    return call("compute", [&](const Object& value) { return Result((feature_ = value).value()); });
  }

  template <class Convert>
  Result call(const char* method, Convert convert) {
    const python::Scope scope;
    try {
      return convert(
          function_.attribute(method)(python::to_tuple(fields_, std::mem_fn(&Field::read))));
    } catch (const std::runtime_error& error) {
      return Result::error(error.what());
    }
  }

  std::string target_;
  std::string folder_ = ".";
  std::string setup_;

  Object function_;
  Object feature_;  ///< owns the text of the last value
  std::vector<Field> fields_;
};

}  // namespace

RIFFLE_PLUGIN(PythonFilter, "python")
