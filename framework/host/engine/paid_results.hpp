// The file of `remember`: results that were paid for, in SQLite, which several processes may share.
#pragma once

#include <boost/core/noncopyable.hpp>
#include <memory>
#include <optional>
#include <span>

#include "engine/item_fields.hpp"
#include "support/node.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace riffle::host {

class PaidResults : boost::noncopyable {
 public:
  struct Entry {
    const std::string* key;
    const Reply* reply;
  };

  /// Makes the file if there is none. Throws an InputError for one of another kind.
  explicit PaidResults(const Node& path);

  std::optional<Reply> find(const std::string& key);
  /// They outlast a kill once this returns. A key keeps its first result.
  void keep(std::span<const Entry> entries);

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  void set_up();
  Statement prepare(const char* sql);
  std::int64_t integer(const char* query);
  void execute(const std::string& sql);
  int check(int status) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
  Statement find_;
  Statement keep_;
};

}  // namespace riffle::host
