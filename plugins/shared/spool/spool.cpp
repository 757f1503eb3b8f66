#include "spool.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <stdexcept>

namespace oreflow::spool {
namespace {

struct Damaged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

void bind_value(sqlite3_stmt* statement, int at, std::int64_t number) {
  sqlite3_bind_int64(statement, at, number);
}
void bind_value(sqlite3_stmt* statement, int at, const std::string& bytes) {
  sqlite3_bind_blob64(statement, at, bytes.data(), bytes.size(), SQLITE_STATIC);
}

std::string bytes_of(sqlite3_stmt* row, int column) {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(row, column));
  return {bytes, bytes + sqlite3_column_bytes(row, column)};
}

}  // namespace

class Spool::Database {
 public:
  explicit Database(std::string path) : path_(std::move(path)) {
    sqlite3* opened = nullptr;
    const int result = sqlite3_open(path_.c_str(), &opened);
    handle_.reset(opened);
    check(result);
  }

  void execute(const std::string& script) {
    check(sqlite3_exec(handle_.get(), script.c_str(), nullptr, nullptr, nullptr));
  }

  // `sql` is a literal: its compiled form is kept by its address.
  template <class OnRow, class... Values>
  void query(const char* sql, OnRow on_row, const Values&... values) {
    // Resetting ends the statement's hold on the file, however this call ends.
    const Statement running(compiled(sql), sqlite3_reset);
    [[maybe_unused]] int at = 0;
    (bind_value(running.get(), ++at, values), ...);
    while (check(sqlite3_step(running.get())) == SQLITE_ROW) on_row(running.get());
  }

  // The number of rows that it changed.
  template <class... Values>
  std::uint64_t change(const char* sql, const Values&... values) {
    query(
        sql, [](sqlite3_stmt* /*row*/) {}, values...);
    return sqlite3_changes64(handle_.get());
  }

  std::int64_t number(const char* sql) {
    std::int64_t found = 0;
    query(sql, [&](sqlite3_stmt* row) { found = sqlite3_column_int64(row, 0); });
    return found;
  }

  // SQLite may have rolled back already, as it does on a full disk.
  void roll_back() { sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

  int check(int result) const {
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return result;
    const std::string text = path_ + ": " + sqlite3_errstr(result);
    if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB) throw Damaged(text);
    throw std::runtime_error(text);
  }

 private:
  sqlite3_stmt* compiled(const char* sql) {
    if (const auto found = statements_.find(sql); found != statements_.end()) return found->second.get();
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(handle_.get(), sql, -1, &statement, nullptr));
    return statements_.try_emplace(sql, statement, sqlite3_finalize).first->second.get();
  }

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
  std::map<const void*, Statement> statements_;
};

Spool::Spool(const std::string& path, std::uint64_t max_bytes) : max_bytes_(max_bytes) {
  try {
    open(path);
  } catch (const Damaged&) {
    database_.reset();
    std::filesystem::rename(path, path + ".damaged");
    std::filesystem::remove(path + "-wal");
    was_damaged_ = true;
    open(path);
  }
}

Spool::~Spool() = default;

void Spool::open(const std::string& path) {
  database_ = std::make_unique<Database>(path);
  Database& database = *database_;
  database.execute("PRAGMA locking_mode = EXCLUSIVE");
  const std::int64_t format = database.number("PRAGMA user_version");
  const bool is_new = format == 0 && database.number("SELECT count(*) FROM sqlite_schema") == 0;
  if (!is_new && format != kFormat)
    throw std::runtime_error(path + ": not a queue of format " + std::to_string(kFormat) +
                             ", which is the one that this program reads");
  // Damage that is first met while sending would be met again by every later run.
  if (database.number("SELECT count(*) FROM pragma_quick_check WHERE quick_check != 'ok'") > 0)
    database.check(SQLITE_CORRUPT);
  // Debian's SQLite would otherwise write zeros over every message that has been sent.
  database.execute(
      "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
      "PRAGMA secure_delete = OFF; PRAGMA wal_autocheckpoint = 256; PRAGMA journal_size_limit = 1048576");
  if (is_new)
    database.execute(
        "BEGIN; CREATE TABLE messages (id INTEGER PRIMARY KEY, topic BLOB NOT NULL, payload BLOB NOT NULL);"
        "CREATE TABLE counts (dropped INTEGER NOT NULL); INSERT INTO counts VALUES (0);"
        "PRAGMA user_version = " +
        std::to_string(kFormat) + "; COMMIT");
  size_ = database.number("SELECT count(*) FROM messages");
  last_id_ = database.number("SELECT max(id) FROM messages");
  dropped_ = database.number("SELECT dropped FROM counts");
}

void Spool::push(std::span<const Message> batch) {
  if (batch.empty()) return;
  std::uint64_t dropped = 0;
  try {
    database_->change("BEGIN");
    for (const Message& message : batch)
      database_->change("INSERT INTO messages VALUES (?, ?, ?)", message.id, message.topic, message.payload);
    dropped = make_room(size_ + batch.size());
    database_->change("COMMIT");
  } catch (...) {
    database_->roll_back();
    throw;
  }
  size_ += batch.size() - dropped;
  dropped_ += dropped;
  last_id_ = batch.back().id;
}

// Pages are counted, not payloads, since the bound is on the disk.
std::uint64_t Spool::make_room(std::uint64_t size) {
  Database& database = *database_;
  std::uint64_t dropped = 0;
  while (dropped < size) {
    const std::uint64_t used =
        database.number("PRAGMA page_size") *
        (database.number("PRAGMA page_count") - database.number("PRAGMA freelist_count"));
    if (used <= max_bytes_) break;
    // Half of what would do if all were of one size, so that large old ones do not take others with them.
    const auto count = static_cast<std::int64_t>((size - dropped) * (used - max_bytes_) / used / 2 + 1);
    const std::uint64_t gone = database.change(
        "DELETE FROM messages WHERE id IN (SELECT id FROM messages ORDER BY id LIMIT ?)", count);
    if (gone == 0) database.check(SQLITE_CORRUPT);
    dropped += gone;
  }
  if (dropped > 0)
    database.change("UPDATE counts SET dropped = dropped + ?", static_cast<std::int64_t>(dropped));
  // Gives back what a large batch, or a larger bound of an earlier run, has left free.
  if (dropped > 0 && database.number("PRAGMA freelist_count") > 64)
    database.execute("PRAGMA incremental_vacuum");
  return dropped;
}

std::vector<Message> Spool::read(std::int64_t after_id, std::size_t max_count) {
  std::vector<Message> messages;
  if (size_ == 0 || after_id >= last_id_) return messages;
  database_->query(
      "SELECT id, topic, payload FROM messages WHERE id > ? ORDER BY id LIMIT ?",
      [&](sqlite3_stmt* row) {
        messages.push_back({sqlite3_column_int64(row, 0), bytes_of(row, 1), bytes_of(row, 2)});
      },
      after_id, static_cast<std::int64_t>(max_count));
  return messages;
}

void Spool::acknowledge(std::int64_t id) {
  if (size_ == 0) return;
  size_ -= database_->change("DELETE FROM messages WHERE id <= ?", id);
  if (size_ == 0) database_->execute("PRAGMA incremental_vacuum");
}

}  // namespace oreflow::spool
