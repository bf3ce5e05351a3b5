#include "check/subject.hpp"

#include "check/instruments.hpp"

namespace riffle::host::check {
namespace {

std::string check_description(const LoadedPlugin& plugin) {
  if (names_a_file(std::string(plugin.name())))
    throw std::runtime_error("its name has a . or a /, so an experiment would take it for a file");
  if (*plugin.descriptor.summary == '\0')
    throw std::runtime_error("it has no summary; set plugin.summary in declare()");
  for (const riffle_param& param : plugin.params) {
    if (*param.help == '\0')
      throw std::runtime_error(fmt::format("its parameter \"{}\" has no help text", param.name));
  }
  return "";
}

/// One at a time, so that neither a required parameter nor --set hides a bad default.
std::string check_defaults(const LoadedPlugin& plugin) {
  LoadedPlugin reduced = plugin;
  for (riffle_param param : plugin.params) {
    param.flags &= ~std::uint32_t{RIFFLE_PARAM_REQUIRED | RIFFLE_PARAM_PATH};
    reduced.params = {param};
    resolve_arguments(reduced, Node());
  }
  return "";
}

}  // namespace

Subject::Subject(const LoadedPlugin& plugin, const Request& request,
                 std::atomic<std::int64_t>& items_done)
    : plugin(plugin),
      request(request),
      registry_(Registry::standard(request.plugin_path)),
      baseline_registry_(Registry::standard(request.plugin_path)),
      items_done_(items_done) {
  add_instruments(registry_);
  add_instruments(baseline_registry_);
  registry_.add(plugin.original);
}

std::vector<Check> Subject::checks() {
  const int role = plugin.descriptor.role;
  std::vector<Check> all = role == RIFFLE_WORKLOAD ? workload_checks(*this)
                           : role == RIFFLE_FILTER ? filter_checks(*this)
                                                   : strategy_checks(*this);
  all.insert(all.begin(), {{"description", "it loads, and describes itself and its parameters",
                            [this] { return check_description(plugin); }},
                           {"defaults", "each default is within its declared range",
                            [this] { return check_defaults(plugin); }}});
  return all;
}

Node Subject::entry() const {
  Node table = request.parameters;
  table.set("plugin", Node::of_text(std::string(plugin.name())));
  return table;
}

Node Subject::test_stream() const {
  Node experiment;
  experiment.set("seed", Node::of_integer(request.seed));
  experiment.set("workload", Node()).set("plugin", Node::of_text(kTestStream));
  return experiment;
}

Check Subject::survives(std::string name, std::string promise, std::function<Node()> experiment) {
  return {std::move(name), std::move(promise), [this, experiment = std::move(experiment)] {
            run(experiment());
            return std::string();
          }};
}

Check Subject::repeats(std::string promise, std::function<Node()> experiment) {
  return {"same-seed", std::move(promise), [this, experiment = std::move(experiment)] {
            const Node twice = experiment();
            const auto first = run(twice).fingerprints;
            const auto second = run(twice).fingerprints;
            if (first == second) return std::string();
            const auto [one, other] = std::ranges::mismatch(first, second);
            throw std::runtime_error(fmt::format(
                "it ignores its seed: two runs with the same seed differ from item {}; draw only "
                "from random(), read no clock, and keep nothing in static variables",
                (one != first.end() ? one : other)->first));
          }};
}

}  // namespace riffle::host::check
