// The client reads a job on each line, as a JSON string, and answers each with a line of TOML.

#include "batch/runners.hpp"
#include "experiment/toml_reader.hpp"
#include "support/installation.hpp"
#include "support/quoting.hpp"

namespace riffle::host {

void run_on_cluster(const JobList& jobs, std::vector<std::string> client,
                    const std::atomic<bool>& stop) {
  constexpr int kBadInput = 2;
  constexpr int kCannotStart = 127;
  if (jobs.size == 0) return;
  std::string lines;
  for (std::size_t i = 0; i < jobs.size; ++i) lines += in_quotes(jobs.make(i).encode()) + "\n";
  client.insert(client.end(), {program_path(), kSuperviseCommand});
  Process process(std::move(client), lines);

  for (bool ended = false; !ended;) {
    Process::await_any({&process});
    if (stop) process.terminate();
    ended = process.poll();
    while (const std::optional<std::string> text = process.take_line()) {
      const Node line = parse_toml(*text, {"the cluster's answer", "/"});
      const std::vector<Node>& answer = line.children.at(0).children;
      jobs.on_end(answer.at(0).integer, {answer.at(1).text, answer.at(2).text});
    }
  }
  if (stop || process.exit_status() == 0) return;
  std::string cause = process.errors();
  cause.erase(cause.find_last_not_of('\n') + 1);
  if (process.exit_status() == kBadInput) throw InputError(cause);
  if (process.exit_status() == kCannotStart)
    throw InputError(cause + "; set RIFFLE_PYTHON to a Python that has Dask's `distributed`");
  throw std::runtime_error(fmt::format("the Dask client {}:\n{}", process.ending(), cause));
}

}  // namespace riffle::host
