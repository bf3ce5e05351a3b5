#include "rerun/rerun.hpp"

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "experiment/toml_reader.hpp"
#include "run/provenance.hpp"
#include "run/stored_log.hpp"

namespace riffle::host {
namespace {

std::string required_attribute(const std::filesystem::path& log, const std::string& name) {
  if (auto text = h5::text_attribute(open_log(log), name)) return *text;
  throw InputError(
      fmt::format("{} has lost its \"{}\"; run the experiment file instead", log.string(), name));
}

/// By what they are hashes of.
std::map<std::string, std::string> hashes(const std::string& provenance) {
  const auto json = nlohmann::json::parse(provenance);
  std::map<std::string, std::string> found{
      {"the riffle program", json.at("host").at("hash").get<std::string>()}};
  for (const auto& plugin : json.at("plugins")) {
    found[fmt::format("the {} \"{}\"", plugin.at("role").get<std::string>(),
                      plugin.at("name").get<std::string>())] = plugin.at("hash");
  }
  for (const auto& input : json.at("inputs"))
    found["the input " + input.at("path").get<std::string>()] = input.at("hash");
  return found;
}

}  // namespace

bool looks_like_log(const std::filesystem::path& path) {
  if (path.extension() == ".h5") return true;
  std::string start(4, '\0');
  // Reading from a pipe would take the bytes away from the real reader.
  if (std::filesystem::is_regular_file(path))
    std::ifstream(path, std::ios::binary).read(start.data(), 4);
  return start == "\x89HDF";
}

Node stored_experiment(const std::filesystem::path& log) {
  return parse_toml(required_attribute(log, "config"),
                    {log.string() + " (config)", std::filesystem::absolute(log).parent_path()});
}

std::vector<std::string> changes_since(const std::filesystem::path& log, const PreparedRun& run) {
  std::map<std::string, std::string> before;
  try {
    before = hashes(required_attribute(log, "provenance"));
  } catch (const nlohmann::json::exception&) {
    return {log.string() + " has a damaged provenance, so nothing can be said about changes"};
  }
  std::vector<std::string> changes;
  for (const auto& [what, hash] : hashes(provenance_json(run))) {
    const auto old = before.find(what);
    if (old == before.end()) {
      changes.push_back(fmt::format("{} had no part in {}", what, log.string()));
    } else if (old->second != hash) {
      changes.push_back(fmt::format("{} has changed since {} was written", what, log.string()));
    }
  }
  return changes;
}

}  // namespace riffle::host
