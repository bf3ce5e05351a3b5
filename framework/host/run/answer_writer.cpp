#include "run/answer_writer.hpp"

#include "support/quoting.hpp"

namespace riffle::host {
namespace {

/// Within a CSV cell, semicolons part the names.
std::string escape_separators(const std::string& name) {
  std::string escaped;
  for (const char c : name) {
    if (c == ';' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace

AnswerWriter::AnswerWriter(const std::string& path, AnswerFormat format, const Problem& problem,
                           const Experiment& experiment, const std::atomic<bool>& stop)
    : format_(format),
      marks_shed_(experiment.overload.has_value()),
      marks_unknown_(experiment.promise.has_value()),
      output_("the answers", path, stop) {
  for (const Query& query : problem.queries) {
    names_.push_back(format == AnswerFormat::Csv ? escape_separators(query.name)
                                                 : in_quotes(query.name));
  }
  if (format != AnswerFormat::Csv) return;
  output_.add(fmt::format("item,matches,errors{}{}\n", marks_shed_ ? ",shed" : "",
                          marks_unknown_ ? ",unknown" : ""));
}

void AnswerWriter::on_item(const ItemRecord& item) {
  unknown_.clear();
  for (const Grant& skip : item.skips) unknown_.push_back(skip.query);
  std::string last;
  if (format_ == AnswerFormat::Csv) {
    if (marks_shed_) last = item.shed ? ",1" : ",0";
    if (marks_unknown_) last = "," + csv_text(list(unknown_));
    output_.add(fmt::format("{},{},{}{}\n", item.index, csv_text(list(item.matches)),
                            csv_text(list(item.errors)), last));
  } else {
    if (marks_shed_) last = fmt::format(R"(, "shed": {})", item.shed);
    if (marks_unknown_) last = fmt::format(R"(, "unknown": [{}])", list(unknown_));
    output_.add(fmt::format("{{\"item\": {}, \"matches\": [{}], \"errors\": [{}]{}}}\n", item.index,
                            list(item.matches), list(item.errors), last));
  }
}

std::string AnswerWriter::list(std::span<const std::int32_t> queries) const {
  std::string text;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (i > 0) text += format_ == AnswerFormat::Csv ? ";" : ", ";
    text += names_[queries[i]];
  }
  return text;
}

void AnswerWriter::on_pause() {
  output_.drain([&] {
    if (other_ != nullptr) other_->on_pause();
  });
}

}  // namespace riffle::host
