#include "batch/manifest.hpp"

#include "batch/results.hpp"
#include "support/json.hpp"

namespace riffle::host {
namespace {

Json values_of(const Matrix& matrix, const Coordinates& cell) {
  Json values = Json::object();
  for (std::size_t a = 0; a < cell.size(); ++a)
    values[matrix.axes()[a].key] = to_json(matrix.axes()[a].values[cell[a]]);
  return values;
}

std::string dumped(const Json& json) { return json_text(json, 1) + "\n"; }

Json manifest_of(const Plan& plan, const std::filesystem::path& experiment) {
  Json axes = Json::array();
  for (const Axis& axis : plan.matrix().axes()) axes.push_back(axis.key);
  Json cells = Json::array();
  for (const Plan::Cell& cell : plan.cells()) {
    const Plan::Run& run = plan.runs()[cell.run];
    cells.push_back({{"id", run.id},
                     {"values", values_of(plan.matrix(), cell.at)},
                     {"log", BatchFolder::relative_log(run.name).string()}});
  }
  Json manifest{{"format", "riffle-batch"},
                {"format_version", 1},
                {"experiment", std::filesystem::absolute(experiment).lexically_normal().string()},
                {"axes", std::move(axes)},
                {"cells", std::move(cells)}};
  for (const std::filesystem::path& home : plan.homes_in_ids())
    manifest["moved_from"].push_back(home.string());
  return manifest;
}

void sort_logs(const BatchFolder& folder, const Plan& plan, const WarningHandler& warn) {
  std::set<std::string> others = folder.log_names();
  std::set<std::string> unfinished;
  for (const Plan::Run& run : plan.runs()) {
    const bool present = others.erase(run.name) > 0;
    if (is_complete_log(present ? folder.log(run.name) : folder.stale_log(run.name))) {
      if (!present) folder.restore(run.name);
      continue;
    }
    unfinished.insert(run.id);
    if (!present) continue;
    folder.set_aside(run.name);
    warn(fmt::format("{} is damaged; it was moved to {}, and its run will be done again",
                     folder.log(run.name).string(), folder.stale_folder().string()));
  }
  for (const std::string& name : others) folder.set_aside(name);
  folder.keep_only_attempts_of(unfinished);
  if (others.empty()) return;
  warn(fmt::format(
      "moved {} to {}, as the matrix, a plugin or an input has changed; undo the change to bring "
      "them back, or delete that folder to free the space",
      counted(others.size(), "log"), folder.stale_folder().string()));
}

}  // namespace

std::set<std::filesystem::path> read_homes(const BatchFolder& folder) {
  try {
    const Json manifest = Json::parse(read_file(folder.manifest()));
    auto homes = manifest.value("moved_from", std::set<std::filesystem::path>());
    homes.insert(manifest.at("experiment").get<std::filesystem::path>().parent_path());
    return homes;
  } catch (const Json::exception&) {
    return {};  // The batch writes it anew.
  }
}

void adopt_folder(const BatchFolder& folder, FolderLocks& locks, const Plan& plan,
                  const std::filesystem::path& experiment, const WarningHandler& warn) {
  const Json manifest = manifest_of(plan, experiment);
  if (locks.enter()) {
    sort_logs(folder, plan, warn);
    replace_file(folder.manifest(), dumped(manifest));
    std::set<std::string> distinct;
    std::string records;
    for (const Plan::Setup& setup : plan.setups()) {
      if (distinct.insert(setup.hash_records).second) records += setup.hash_records;
    }
    replace_file(folder.hash_records(), records);
  } else {
    const Json theirs = Json::parse(read_file(folder.manifest()), nullptr, false);
    if (!theirs.contains("cells") || dumped(theirs["cells"]) != dumped(manifest["cells"])) {
      throw InputError(
          fmt::format("a batch with other cells, plugins or inputs is at work in {}; wait for it, "
                      "or name another folder with -o",
                      folder.root().string()));
    }
  }
  locks.share();
}

void record_failure(const BatchFolder& folder, const Plan& plan, const Plan::Run& run,
                    const std::string& error) {
  const Json values = values_of(plan.matrix(), plan.cells()[run.first_cell].at);
  replace_file(folder.failure(run.id),
               dumped({{"id", run.id}, {"values", values}, {"error", error}}));
}

}  // namespace riffle::host
