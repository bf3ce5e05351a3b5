#include "run/provenance.hpp"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <ctime>
#include <set>

#include "support/file_hashes.hpp"
#include "support/installation.hpp"
#include "support/json.hpp"
#include "support/sha256.hpp"

namespace riffle::host {
namespace {

Json describe_host() {
  utsname system{};
  uname(&system);
  return {{"version", riffle_version()},
          {"abi_version", RIFFLE_ABI_VERSION},
          {"hash", host_hash()},
          {"compiler", __VERSION__},
          {"machine", system.nodename},
          {"system", fmt::format("{} {} {}", system.sysname, system.release, system.machine)},
          {"started", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))}};
}

}  // namespace

const char* riffle_version() { return RIFFLE_VERSION; }

const std::string& host_hash() {
  static const std::string hash = sha256_of_file(installation().code);
  return hash;
}

std::string provenance_json(const PreparedRun& run) {
  Json plugins = Json::array();
  std::set<const LoadedPlugin*> listed;
  for (const Instance& instance : run.plugins()) {
    const LoadedPlugin& plugin = *instance.use().plugin;
    if (!listed.insert(&plugin).second) continue;
    plugins.push_back({{"role", plugin.role_name()},
                       {"name", plugin.descriptor.name},
                       {"path", plugin.path.string()},
                       {"hash", plugin.hash()},
                       {"citation", plugin.descriptor.citation}});
  }
  Json inputs = Json::array();
  for (const std::filesystem::path& path : run.input_files()) {
    inputs.push_back({{"path", path.string()},
                      {"hash", remembered_sha256(path)},
                      {"bytes", std::filesystem::file_size(path)}});
  }
  const Json all{{"host", describe_host()}, {"plugins", plugins}, {"inputs", inputs}};
  return json_text(all);
}

}  // namespace riffle::host
