#include "engine/paid_results.hpp"

#include <sqlite3.h>

#include <bit>
#include <filesystem>
#include <thread>

namespace riffle::host {
namespace {

constexpr int kApplicationId = 0x5269666C;  // "Rifl"
constexpr int kFormatVersion = 1;
constexpr int kPatienceMilliseconds = 60'000;

// `real_bits` is a double as an integer, since SQLite would turn a NaN into NULL and -0 into 0.
constexpr const char* kSchema =
    "CREATE TABLE results (key TEXT PRIMARY KEY, outcome INTEGER, cost REAL, reported INTEGER, "
    "type INTEGER, whole INTEGER, real_bits INTEGER, bytes BLOB, exact BLOB) WITHOUT ROWID";

std::string blob(sqlite3_stmt* row, int column) {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(row, column));
  return {bytes, bytes + sqlite3_column_bytes(row, column)};
}

}  // namespace

PaidResults::PaidResults(const Node& path) try
    : path_(path.text),
      database_(nullptr, sqlite3_close),
      find_(nullptr, sqlite3_finalize),
      keep_(nullptr, sqlite3_finalize) {
  std::filesystem::create_directories(std::filesystem::path(path_).parent_path());
  sqlite3* opened = nullptr;
  const int status = sqlite3_open(path_.c_str(), &opened);
  database_.reset(opened);
  check(status);
  sqlite3_busy_timeout(opened, kPatienceMilliseconds);
  set_up();
  find_ = prepare("SELECT * FROM results WHERE key = ?");
  keep_ = prepare("INSERT OR IGNORE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
} catch (const std::runtime_error& fault) {
  throw InputError(path.where, fmt::format("{}; give \"remember\" another file", fault.what()));
}

void PaidResults::set_up() {
  execute("BEGIN IMMEDIATE");
  if (integer("SELECT count(*) FROM sqlite_schema") == 0) {
    execute(fmt::format("{}; PRAGMA application_id = {}; PRAGMA user_version = {}", kSchema,
                        kApplicationId, kFormatVersion));
  }
  execute("COMMIT");
  if (integer("PRAGMA application_id") != kApplicationId)
    throw std::runtime_error(path_ + " is a database of another program");
  if (integer("PRAGMA user_version") > kFormatVersion)
    throw std::runtime_error(path_ + " was written by a later Riffle");
  // To avoid a deadlock, SQLite does not wait while another process makes this same change.
  int status = SQLITE_BUSY;
  for (int waited = 0; status == SQLITE_BUSY && waited < kPatienceMilliseconds; ++waited) {
    status = sqlite3_exec(database_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    if (status == SQLITE_BUSY) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  check(status);
  execute("PRAGMA synchronous = NORMAL");
}

std::optional<Reply> PaidResults::find(const std::string& key) {
  sqlite3_stmt* row = find_.get();
  sqlite3_bind_text64(row, 1, key.data(), key.size(), SQLITE_STATIC, SQLITE_UTF8);
  std::optional<Reply> reply;
  if (check(sqlite3_step(row)) == SQLITE_ROW) {
    reply.emplace();
    reply->charge = {static_cast<std::uint8_t>(sqlite3_column_int(row, 1) != 0),
                     sqlite3_column_double(row, 2)};
    reply->reports_cost = sqlite3_column_int(row, 3) != 0;
    reply->value = {{sqlite3_column_int(row, 4), sqlite3_column_int64(row, 5),
                     std::bit_cast<double>(sqlite3_column_int64(row, 6)), nullptr, 0},
                    blob(row, 7),
                    blob(row, 8)};
  }
  sqlite3_reset(row);
  return reply;
}

void PaidResults::keep(std::span<const Entry> entries) {
  if (entries.empty()) return;
  execute("BEGIN IMMEDIATE");
  sqlite3_stmt* row = keep_.get();
  for (const auto& [key, reply] : entries) {
    const KeptValue& value = reply->value;
    sqlite3_bind_text64(row, 1, key->data(), key->size(), SQLITE_STATIC, SQLITE_UTF8);
    sqlite3_bind_int(row, 2, reply->charge.outcome);
    sqlite3_bind_double(row, 3, reply->charge.cost);
    sqlite3_bind_int(row, 4, reply->reports_cost ? 1 : 0);
    sqlite3_bind_int(row, 5, value.number.type);
    sqlite3_bind_int64(row, 6, value.number.integer);
    sqlite3_bind_int64(row, 7, std::bit_cast<std::int64_t>(value.number.real));
    check(sqlite3_bind_blob64(row, 8, value.bytes.data(), value.bytes.size(), SQLITE_STATIC));
    check(sqlite3_bind_blob64(row, 9, value.exact.data(), value.exact.size(), SQLITE_STATIC));
    check(sqlite3_step(row));
    sqlite3_reset(row);
  }
  execute("COMMIT");
}

PaidResults::Statement PaidResults::prepare(const char* sql) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr));
  return {statement, sqlite3_finalize};
}

std::int64_t PaidResults::integer(const char* query) {
  const Statement statement = prepare(query);
  check(sqlite3_step(statement.get()));
  return sqlite3_column_int64(statement.get(), 0);
}

void PaidResults::execute(const std::string& sql) {
  check(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

int PaidResults::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return status;
  throw std::runtime_error(
      fmt::format("cannot keep results in {}: {}", path_, sqlite3_errmsg(database_.get())));
}

}  // namespace riffle::host
