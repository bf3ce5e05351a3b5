// The child sends lines of JSON: first its plan, then a verdict for each check in turn. After a
// crash, a new child goes on with the next check.
#include "check/examination.hpp"

#include <deque>

#include "check/isolation.hpp"
#include "support/json.hpp"

namespace riffle::host::check {
namespace {

/// The file is there, but the host cannot use it.
class LoadFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::vector<const LoadedPlugin*> find_plugins(const Request& request, Registry& registry) {
  const std::string& name = request.plugin;
  std::vector<const LoadedPlugin*> found;
  if (names_a_file(name)) {
    try {
      found = registry.load(name);
    } catch (const std::exception& fault) {
      if (std::filesystem::is_regular_file(name)) throw LoadFault(fault.what());
      throw;
    }
    if (found.empty()) throw LoadFault("it holds no plugin");
  } else {
    for (int role = 0; role < std::ssize(kRoleNames); ++role) {
      if (const LoadedPlugin* plugin = registry.find(role, name)) found.push_back(plugin);
    }
  }
  if (found.empty()) {
    std::vector<std::string> known;
    for (const LoadedPlugin* plugin : registry.all()) {
      known.emplace_back(plugin->name());
      if (plugin->name() == name) found.push_back(plugin);  // in a library of another name
    }
    if (found.empty())
      throw InputError(fmt::format("there is no plugin \"{}\"; {}", name, suggest(name, known)));
  }
  std::erase_if(found, [&](const LoadedPlugin* plugin) {
    return request.role && plugin->descriptor.role != *request.role;
  });
  if (found.empty())
    throw InputError(
        fmt::format("{} is no {}; correct --role", name, kRoleNames.at(*request.role)));
  for (const LoadedPlugin* plugin : found) {
    const int role = plugin->descriptor.role;
    if (!request.experiment || role == RIFFLE_WORKLOAD || role == RIFFLE_FILTER) continue;
    throw InputError(fmt::format(
        "--experiment is for workloads and filters; give the parameters of {} with --set",
        plugin->title()));
  }
  return found;
}

Json attempt(const Check& check) {
  try {
    return {{"verdict", Verdict::Passed}, {"detail", check.run()}};
  } catch (const NotRun& reason) {
    return {{"verdict", Verdict::NotRun}, {"detail", reason.what()}};
  } catch (const std::exception& fault) {
    return {{"verdict", Verdict::Failed}, {"detail", fault.what()}};
  }
}

}  // namespace

void run_checks(const Request& request, std::size_t first) {
  const Parent parent;
  const std::string& only = request.only;
  const auto send = [&](const Json& message) { parent.send(json_text(message)); };
  try {
    Registry registry = Registry::standard(request.plugin_path);
    std::deque<Subject> subjects;
    std::vector<Check> checks;
    std::vector<std::string> passed_over;
    Json plan = Json::array();
    for (const LoadedPlugin* plugin : find_plugins(request, registry)) {
      for (Check& check : subjects.emplace_back(*plugin, request, parent.items_done()).checks()) {
        if (!only.empty() && check.name != only) {
          passed_over.push_back(check.name);
          continue;
        }
        plan.push_back({plugin->title(), check.name, check.promise});
        checks.push_back(std::move(check));
      }
    }
    if (checks.empty())
      throw InputError(
          fmt::format("there is no check \"{}\"; {}", only, suggest(only, passed_over)));
    send({{"plan", plan}});
    for (std::size_t i = first; i < checks.size(); ++i) send(attempt(checks[i]));
  } catch (const InputError& mistake) {
    send({{"mistake", mistake.what()}});
  } catch (const std::exception& fault) {
    send({{"fault", fault.what()}});
  }
}

void examine(const Request& request, Seconds time_limit,
             const std::function<std::vector<std::string>(std::size_t first)>& child_command,
             const std::function<void(const Finding&)>& report) {
  for (std::size_t done = 0;;) {
    Child child(child_command(done));
    const std::optional<std::string> first_line = child.receive(time_limit);
    const Json opening = first_line ? Json::parse(*first_line) : Json{{"fault", child.fate()}};
    if (opening.contains("mistake")) throw InputError(opening["mistake"].get<std::string>());
    if (opening.contains("fault")) {
      report({request.plugin, "description", "it loads", Verdict::Failed, opening["fault"]});
      return report({request.plugin, "the rest", "", Verdict::NotRun, "it did not load"});
    }

    const Json& plan = opening["plan"];
    for (bool alive = true; done < plan.size() && (alive || child.hung()); ++done) {
      Finding finding{plan[done][0], plan[done][1], plan[done][2], Verdict::NotRun,
                      "an earlier check hung; --only runs this one alone"};
      if (alive) {
        const std::optional<std::string> line = child.receive(time_limit);
        const Json result = line ? Json::parse(*line)
                                 : Json{{"verdict", Verdict::Failed}, {"detail", child.fate()}};
        alive = line.has_value();
        finding.verdict = result.at("verdict").get<Verdict>();
        finding.detail = result.at("detail").get<std::string>();
      }
      report(finding);
    }
    if (done >= plan.size()) return;
  }
}

}  // namespace riffle::host::check
