// --set is either applied or refused, and what it leaves is written as TOML that reads back the
// same.
#include "experiment/overrides.hpp"

#include <algorithm>

#include "experiment/toml_reader.hpp"
#include "target.hpp"

void exercise(std::string_view input) {
  using namespace riffle::host;
  static const Node kExperiment = parse_toml(
      "seed = 1\nworkload = { plugin = 'w', range = [1, 2] }\n"
      "strategy = { updater = { plugin = 'u' }, monitors = [{ plugin = 'm' }, { id = 'n' }] }",
      {});
  Node experiment = kExperiment;
  try {
    apply_override(experiment, parse_override(std::string(input)));
  } catch (const InputError&) {
    return;
  }
  const std::string written = experiment.to_document();
  // A key's depth and its value's add up, and can pass the limit that each keeps alone.
  if (std::ranges::count(written, '[') + std::ranges::count(written, '{') > 250) return;
  require(parse_toml(written, {}).to_document() == written);
}
