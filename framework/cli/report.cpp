// The report is the Python package's work; this passes it the arguments.
#include "cli/command.hpp"
#include "cli/python.hpp"

namespace riffle::cli {
namespace {

void declare_report(po::options_description& options) {
  auto add = options.add_options();
  add("output,o", value("REPORT.html"),
      "the report (default: DIR/report.html, LOG.html, or report.html for several)");
  add("title", value("TEXT"), "the page's heading");
  add("baseline", value("STRATEGY"), "what to compare costs with (default: gt, else the cheapest)");
  add("horizon", value("ITEMS"), "how long after a change an alarm detects it (default: 400)");
  add("export", value("DIR"), "also save each table as CSV and LaTeX, each figure as PDF and SVG");
  add("truth", value("TRACE.h5"), "a trace or an exact run, for the true recall under a promise");
  add("skip-unreadable", "list files that are no sound logs in the report, and go on");
  add("force", "replace a file that is not an earlier report");
}

int report(const Invocation& invocation) {
  std::vector<std::string> arguments;
  for (const char* option : {"output", "title", "baseline", "horizon", "export", "truth"}) {
    if (invocation.has(option))
      arguments.push_back(fmt::format("--{}={}", option, invocation.get(option)));
  }
  for (const char* flag : {"skip-unreadable", "force"}) {
    if (invocation.has(flag)) arguments.push_back(fmt::format("--{}", flag));
  }
  arguments.emplace_back("--");
  arguments.insert(arguments.end(), invocation.operands.begin(), invocation.operands.end());
  exec_python("riffle.report", arguments);
}

const Command kReport({"report", "LOG_OR_DIR...", "Turn logs or a batch into one HTML page", 1,
                       SIZE_MAX, declare_report, report});

}  // namespace
}  // namespace riffle::cli
