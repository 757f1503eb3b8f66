#include "history/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <system_error>

namespace oreflow::history {
namespace {

constexpr int kApplicationId = 0x4F524548;  // "OREH"

constexpr const char* kTables = R"(
CREATE TABLE columns(id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, is_vector INTEGER NOT NULL);
CREATE TABLE setups(id INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE runs(id INTEGER PRIMARY KEY, from_ms INTEGER NOT NULL, to_ms INTEGER, setup INTEGER NOT NULL,
                  source TEXT NOT NULL, column_ids BLOB NOT NULL);
CREATE TABLE samples(time_ms INTEGER PRIMARY KEY, run INTEGER NOT NULL, quality INTEGER NOT NULL,
                     origin INTEGER NOT NULL, held_ms INTEGER NOT NULL, reason TEXT NOT NULL,
                     frame INTEGER NOT NULL, clip INTEGER NOT NULL, source TEXT, stamp_s REAL,
                     cells BLOB NOT NULL);
CREATE TABLE rollups_5s(time_ms INTEGER PRIMARY KEY, tallies BLOB NOT NULL, vectors BLOB NOT NULL);
CREATE TABLE rollups_1min(time_ms INTEGER PRIMARY KEY, tallies BLOB NOT NULL, vectors BLOB NOT NULL);
CREATE TABLE rollups_10min(time_ms INTEGER PRIMARY KEY, tallies BLOB NOT NULL, vectors BLOB NOT NULL);
CREATE TABLE tiers(tier INTEGER PRIMARY KEY, kept_from_ms INTEGER, done_until_ms INTEGER);
INSERT INTO tiers(tier) VALUES (0), (1), (2), (3);
CREATE TABLE pictures(time_ms INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);
CREATE TABLE alarms(id INTEGER PRIMARY KEY, name TEXT NOT NULL, message TEXT NOT NULL, time_ms INTEGER NOT NULL,
                    acknowledged_ms INTEGER, acknowledged_by TEXT, cleared_ms INTEGER);
CREATE INDEX alarms_by_time ON alarms(time_ms);
CREATE INDEX active_alarms ON alarms(name) WHERE cleared_ms IS NULL;
CREATE TABLE estimates(time_ms INTEGER NOT NULL, model TEXT NOT NULL, value, quality INTEGER NOT NULL,
                       PRIMARY KEY(time_ms, model)) WITHOUT ROWID;
CREATE TABLE assays(id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, value REAL NOT NULL,
                    from_ms INTEGER NOT NULL, to_ms INTEGER NOT NULL, who TEXT NOT NULL,
                    UNIQUE(from_ms, to_ms, name));
CREATE TABLE labels(id INTEGER PRIMARY KEY AUTOINCREMENT, from_ms INTEGER NOT NULL, to_ms INTEGER NOT NULL,
                    state TEXT NOT NULL, who TEXT NOT NULL);
)";

// SQLite takes a null pointer for NULL.
const char* start_of(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

}  // namespace

Query::~Query() { sqlite3_reset(statement_); }

bool Query::next() {
  const int result = sqlite3_step(statement_);
  if (result != SQLITE_ROW && result != SQLITE_DONE) database_.fail();
  return result == SQLITE_ROW;
}

bool Query::is_null(int column) const { return sqlite3_column_type(statement_, column) == SQLITE_NULL; }
std::int64_t Query::whole(int column) const { return sqlite3_column_int64(statement_, column); }
double Query::number(int column) const { return sqlite3_column_double(statement_, column); }

std::string_view Query::bytes(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {start, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Query::bind(std::int64_t value) { sqlite3_bind_int64(statement_, ++bound_, value); }
void Query::bind(double value) { sqlite3_bind_double(statement_, ++bound_, value); }
void Query::bind(std::nullopt_t /*null*/) { sqlite3_bind_null(statement_, ++bound_); }

void Query::bind(std::string_view text) {
  if (sqlite3_bind_text64(statement_, ++bound_, start_of(text), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8) !=
      SQLITE_OK)
    database_.fail();
}

void Query::bind(Blob blob) {
  if (sqlite3_bind_blob64(statement_, ++bound_, start_of(blob.bytes), blob.bytes.size(), SQLITE_TRANSIENT) !=
      SQLITE_OK)
    database_.fail();
}

Database::Database(std::filesystem::path file, int flags, int patience_ms)
    : file_(std::move(file)), connection_(nullptr, sqlite3_close_v2) {
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(in_memory() ? ":memory:" : std::filesystem::absolute(file_).c_str(),
                                     &opened, flags | SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  if (result != SQLITE_OK) fail();
  sqlite3_busy_timeout(opened, patience_ms);
}

Database::~Database() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
}

std::unique_ptr<Database> Database::create(const std::filesystem::path& file, int patience_ms) {
  std::unique_ptr<Database> database(new Database(file, SQLITE_OPEN_CREATE, patience_ms));
  if (database->has_tables()) return database;
  database->script(fmt::format(
      "PRAGMA page_size = {}; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL", kPageBytes));
  Transaction making(*database, Transaction::Kind::write);
  if (!database->has_tables())
    database->script(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {}", kTables,
                                 kApplicationId, kFormat));
  making.commit();
  return database;
}

std::unique_ptr<Database> Database::open(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file)) return nullptr;
  std::unique_ptr<Database> database(new Database(file, 0, 10'000));
  if (!database->has_tables()) return nullptr;
  return database;
}

bool Database::has_tables() {
  Query marks = query(
      "SELECT (SELECT count(*) FROM sqlite_schema), application_id, user_version "
      "FROM pragma_application_id, pragma_user_version");
  if (!marks.next() || marks.whole(0) == 0) return false;
  if (marks.whole(1) != kApplicationId)
    throw std::runtime_error(file_.string() + " is not a history of oreflow's");
  if (marks.whole(2) != kFormat)
    throw std::runtime_error(fmt::format("{} has format {}, and this oreflow knows only format {}",
                                         file_.string(), marks.whole(2), kFormat));
  return true;
}

sqlite3_stmt* Database::prepared(std::string_view sql) {
  if (const auto known = statements_.find(sql); known != statements_.end()) return known->second;
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr) !=
      SQLITE_OK)
    fail();
  return statements_.emplace(sql, statement).first->second;
}

void Database::script(const std::string& sql) {
  if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

int Database::changes() const { return sqlite3_changes(connection_.get()); }
std::int64_t Database::last_id() const { return sqlite3_last_insert_rowid(connection_.get()); }

void Database::fail() const {
  std::string cause = sqlite3_errmsg(connection_.get());
  const int code = sqlite3_errcode(connection_.get());
  if (const int error = sqlite3_system_errno(connection_.get());
      error != 0 && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
    cause += " (" + std::generic_category().message(error) + ")";
  throw std::runtime_error(file_.string() + ": " + cause);
}

Transaction::Transaction(Database& database, Kind kind) : database_(database) {
  database_.run(kind == Kind::write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  sqlite3* connection = database_.connection_.get();
  if (sqlite3_get_autocommit(connection) == 0)
    sqlite3_exec(connection, "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace oreflow::history
