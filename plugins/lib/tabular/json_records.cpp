// The records of a JSON Lines file, or of one JSON list. The first records name the columns.
#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "json.hpp"
#include "limits.hpp"
#include "records.hpp"
#include "text.hpp"

namespace riffle::tabular {
namespace {

class JsonRecords : public Records {
 public:
  JsonRecords(const Source& source, std::unique_ptr<TextInput> input)
      : source_(source), input_(std::move(input)) {
    Object object;
    for (Deadline deadline = kForever; sample_.size() < kSampleRows && bytes_ < kSampleBytes &&
                                       read(object, deadline) == Read::Ready;) {
      if (sample_.empty()) deadline = soon();
      for (const auto& [key, cell] : object.members) add_column(key, object.line);
      sample_.push_back(std::move(object));
    }
    for (const std::string& key : source.options.keys) add_column(key, 0);
    if (names_.empty()) source.refuse(0, "there is no record; check that the export succeeded");
  }

  const std::vector<std::string>& names() const override { return names_; }
  std::optional<char> delimiter() const override { return std::nullopt; }

  Read next(Record& record, Deadline deadline) override {
    Object object;
    if (!sample_.empty()) {
      object = std::move(sample_.front());
      sample_.pop_front();
    } else if (const Read status = read(object, deadline); status != Read::Ready) {
      return status;
    }
    record.line = object.line;
    record.cells.assign(names_.size(), {});
    for (auto& [key, cell] : object.members) {
      if (const auto column = columns_.find(key); column != columns_.end()) {
        record.cells[column->second] = std::move(cell);
      } else if (!cell.text.empty() && late_.size() < kLateKeysNamed && late_.insert(key).second) {
        source_.warn(record.line, "the key " + quote(key) +
                                      " is not among the first records', so it is not a column; "
                                      "to read it, add it to \"keys\"");
      }
    }
    return Read::Ready;
  }

 private:
  static constexpr std::size_t kLateKeysNamed = 20;

  struct Object {
    JsonMembers members;
    std::int64_t line = 0;
  };

  void add_column(const std::string& key, std::int64_t line) {
    if (!columns_.emplace(key, names_.size()).second) return;
    names_.push_back(key);
    std::string folded(trim(key));
    std::ranges::transform(folded, folded.begin(), lower);
    if (const auto [first, fresh] = spellings_.emplace(folded, key); !fresh) {
      source_.warn(line, "the keys " + quote(first->second) + " and " + quote(key) +
                             " are separate columns; if they mean the same, spell them alike");
    }
    if (names_.size() > kMaxColumns) {
      source_.refuse(line, "the records have more keys than the limit of " +
                               std::to_string(kMaxColumns) + "; keep such data in a list");
    }
  }

  Read read(Object& object, Deadline deadline) {
    Read status = find_object(deadline);
    if (status == Read::End && in_list_) {
      source_.refuse(input_->line(), "the list is never closed; the file may be cut short");
    }
    if (status != Read::Ready) return status;
    object.line = input_->line();
    return input_->take(deadline, [&](std::string_view text, bool at_end) {
      const std::optional<std::size_t> length = split_object(text, at_end, object.members);
      bytes_ += length.value_or(0);
      return length;
    });
  }

  /// Passes the spaces, commas and list brackets between objects.
  Read find_object(Deadline deadline) {
    while (true) {
      if (input_->text().empty()) {
        if (const Read status = input_->extend(deadline); status != Read::Ready) return status;
        continue;
      }
      const char c = input_->text().front();
      if (c == (in_list_ ? ']' : '[')) {
        in_list_ = !in_list_;
      } else if (std::string_view(" \t\r\n,").find(c) == std::string_view::npos) {
        return Read::Ready;
      }
      input_->consume(1);
    }
  }

  const Source& source_;
  std::unique_ptr<TextInput> input_;
  std::vector<std::string> names_;
  std::map<std::string, std::string> spellings_;  ///< the first key of each, case and spaces aside
  std::unordered_map<std::string, std::size_t> columns_;
  std::unordered_set<std::string> late_;
  std::deque<Object> sample_;
  std::size_t bytes_ = 0;
  bool in_list_ = false;
};

}  // namespace

std::unique_ptr<Records> json_records(const Source& source, std::unique_ptr<TextInput> input) {
  return std::make_unique<JsonRecords>(source, std::move(input));
}

}  // namespace riffle::tabular
