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
                           bool marks_shed, const std::atomic<bool>& stop)
    : format_(format), marks_shed_(marks_shed), output_("the answers", path, stop) {
  for (const Query& query : problem.queries) {
    names_.push_back(format == AnswerFormat::Csv ? escape_separators(query.name)
                                                 : in_quotes(query.name));
  }
  if (format == AnswerFormat::Csv)
    output_.add(marks_shed ? "item,matches,errors,shed\n" : "item,matches,errors\n");
}

void AnswerWriter::on_item(const ItemRecord& item) {
  if (format_ == AnswerFormat::Csv) {
    const char* shed = item.shed ? ",1" : ",0";
    output_.add(fmt::format("{},{},{}{}\n", item.index, csv_text(list(item.matches)),
                            csv_text(list(item.errors)), marks_shed_ ? shed : ""));
  } else {
    const char* shed = item.shed ? R"(, "shed": true)" : R"(, "shed": false)";
    output_.add(fmt::format("{{\"item\": {}, \"matches\": [{}], \"errors\": [{}]{}}}\n", item.index,
                            list(item.matches), list(item.errors), marks_shed_ ? shed : ""));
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
