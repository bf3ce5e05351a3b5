#include <unistd.h>

#include "cli/command.hpp"
#include "cli/progress_bar.hpp"
#include "experiment/toml_reader.hpp"
#include "rerun/rerun.hpp"
#include "run/answer_writer.hpp"
#include "run/log_writer.hpp"
#include "run/summary.hpp"

namespace riffle::cli {
namespace {

namespace fs = std::filesystem;

class ProgressSink : public host::Sink {
 public:
  explicit ProgressSink(const host::PreparedRun& run)
      : run_(run), bar_(run.expected_items(), "items") {}
  void on_pause() override {
    bar_.update(run_.engine().ledger().items(), host::progress_note(run_));
  }

 private:
  const host::PreparedRun& run_;
  ProgressBar bar_;
};

void declare_run(po::options_description& options) {
  auto add = options.add_options();
  add("output,o", value("LOG.h5"),
      "the log (default: EXPERIMENT.h5, or EXPERIMENT-NAME.h5 with --strategy)");
  add_override_options(options);
  add("answers", value("FILE"), "write each item's matched queries; - is standard output");
  add("answers-format", value("csv|jsonl"), "(default: csv for a FILE.csv, else jsonl)");
  add("force", "replace an existing log or answers file");
}

fs::path log_path(const Invocation& invocation) {
  std::string name = fs::path(invocation.operands[0]).stem().string();
  if (host::looks_like_log(invocation.operands[0])) name += "-again";
  if (invocation.has("strategy")) name += "-" + invocation.get("strategy");
  fs::path path = invocation.get("output", name + ".h5");
  if (path == "-" || (fs::exists(path) && !fs::is_regular_file(path))) {
    throw host::InputError(
        fmt::format("{} cannot be the log; name an ordinary file with -o", path.string()));
  }
  return path;
}

host::AnswerFormat answer_format(const Invocation& invocation) {
  const fs::path suffix = fs::path(invocation.get("answers")).extension();
  const auto format = invocation.get<std::string>(
      "answers-format", suffix == ".csv" || suffix == ".CSV" ? "csv" : "jsonl");
  if (format != "csv" && format != "jsonl") {
    throw host::InputError(
        fmt::format("--answers-format must be csv or jsonl, not \"{}\"", format));
  }
  return format == "csv" ? host::AnswerFormat::Csv : host::AnswerFormat::JsonLines;
}

host::Experiment load_experiment(const Invocation& invocation, host::Registry& registry) {
  const std::string& source = invocation.operands[0];
  host::Node file =
      host::looks_like_log(source) ? host::stored_experiment(source) : host::read_toml(source);
  const bool has_matrix = file.find("matrix") != nullptr;
  host::Experiment experiment =
      host::resolve_experiment(std::move(file), invocation.overrides(), registry);
  if (has_matrix) warn("[matrix] is for `riffle batch`; this is one run without it");
  return experiment;
}

int run_experiment(const Invocation& invocation) {
  const fs::path log_file = log_path(invocation);
  const std::string answers_file = invocation.get("answers");
  const host::AnswerFormat format = answer_format(invocation);
  host::Registry registry = invocation.registry();
  host::PreparedRun run(load_experiment(invocation, registry), warn);
  if (host::looks_like_log(invocation.operands[0])) {
    for (const std::string& change : host::changes_since(invocation.operands[0], run)) warn(change);
  }

  std::vector<fs::path> inputs = run.input_files();
  inputs.emplace_back(invocation.operands[0]);
  check_output(log_file, invocation.has("force"), inputs);
  std::optional<host::AnswerWriter> answers;
  if (invocation.has("answers") && answers_file != "-") {
    if (fs::weakly_canonical(fs::absolute(answers_file)) ==
        fs::weakly_canonical(fs::absolute(log_file))) {
      throw host::InputError(answers_file +
                             " cannot be both the log and the answers; choose another name");
    }
    check_output(answers_file, invocation.has("force"), inputs);
  }
  // Opening a named pipe waits for its reader, so until then a signal must still end the program.
  if (invocation.has("answers")) {
    answers.emplace(answers_file, format, run.problem(), run.experiment(), stop_requested());
  }

  const std::atomic<bool>& stop = catch_stop_signals();
  fs::remove(log_file);
  host::LogWriter log(log_file, run);
  host::Ending ending{};
  {
    ProgressSink progress(run);
    std::vector<host::Sink*> sinks;
    if (answers) {
      answers->keep_awake(log);
      sinks.push_back(&*answers);
    }
    if (answers_file != "-" || isatty(STDOUT_FILENO) == 0) sinks.push_back(&progress);
    ending = host::run_into_log(run, log, sinks, stop);
  }
  if (answers && !answers->flush()) {
    throw std::runtime_error(
        "interrupted while nothing read the answers, so the last of them are missing; the log "
        "holds the items so far");
  }

  host::warn_of_dead_filters(run, warn);
  fmt::print(answers_file == "-" ? stderr : stdout, "{}  {:<14}{}\n", host::summarise(run), "log",
             host::printable(log_file.string()));
  if (ending != host::Ending::Complete)
    throw std::runtime_error(host::why_it_ended(ending, run) + "; the log holds the items so far");
  return 0;
}

const Command kRun({"run", "EXPERIMENT.toml|LOG.h5",
                    "Run one experiment, or repeat a log's, and write its log", 1, 1, declare_run,
                    run_experiment});

}  // namespace
}  // namespace riffle::cli
