// The sink behind --answers: each item's matched queries, as CSV or JSON Lines.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "engine/events.hpp"
#include "engine/problem.hpp"

namespace riffle::host {

enum class AnswerFormat { Csv, JsonLines };

class AnswerWriter : public Sink {
 public:
  /// "-" is standard output. With `marks_shed`, each record also says whether its item was shed.
  AnswerWriter(const std::string& path, AnswerFormat format, const Problem& problem,
               bool marks_shed = false);

  void on_item(const ItemRecord& item) override;
  void on_pause() override { flush(); }
  void flush();

 private:
  std::string list(std::span<const std::int32_t> queries) const;
  void write(const std::string& text);
  [[noreturn]] void fail() const;

  std::string path_;
  AnswerFormat format_;
  bool marks_shed_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::vector<std::string> names_;  ///< escaped for the format
};

}  // namespace riffle::host
