#include "history/database.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/file.h>

#include <oreflow/descriptor.hpp>

namespace oreflow::history {
namespace {

namespace fs = std::filesystem;

constexpr int kReadersPatienceMs = 10'000;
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

// SQLite could not make the files that go beside the database.
struct NoRoomBeside : std::runtime_error {
  using runtime_error::runtime_error;
};

fs::path beside(fs::path file, const char* suffix) { return file += suffix; }

std::uintmax_t size_of_log(const fs::path& file) {
  std::error_code absent;
  const std::uintmax_t bytes = fs::file_size(beside(file, "-wal"), absent);
  return absent ? 0 : bytes;
}

std::string uri_of(const fs::path& file, bool unlocked) {
  if (file.empty()) return ":memory:";
  std::string uri = "file://";
  for (const char letter : fs::absolute(file).string())
    uri += letter == '%' || letter == '?' || letter == '#' ? fmt::format("%{:X}", int{letter})
                                                           : std::string{letter};
  return unlocked ? uri + "?immutable=1" : uri;
}

// A change of the journal mode does not wait for another connection's, so those who make the file take turns.
// The lock is on a file of its own, since closing any descriptor of the database would drop SQLite's locks.
Descriptor take_turn(const fs::path& file) {
  const fs::path path = fs::path(file).replace_extension(".lock");
  Descriptor lock(open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0644), path);
  while (flock(lock.get(), LOCK_EX) != 0)
    if (errno != EINTR) throw system_failure(path);
  return lock;
}

}  // namespace

Query::~Query() { sqlite3_reset(statement_); }

bool Query::next() {
  const int result = sqlite3_step(statement_);
  if (result == SQLITE_ROW) return true;
  if (database_.has_changed_unseen())
    throw std::runtime_error(database_.file_.string() + " changed while it was read: try again");
  database_.check(result == SQLITE_DONE ? SQLITE_OK : result);
  return false;
}

bool Query::is_null(int column) const { return sqlite3_column_type(statement_, column) == SQLITE_NULL; }
std::int64_t Query::whole(int column) const { return sqlite3_column_int64(statement_, column); }
double Query::number(int column) const { return sqlite3_column_double(statement_, column); }

std::string_view Query::bytes(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {start, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Query::bind(std::int64_t value) { database_.check(sqlite3_bind_int64(statement_, ++bound_, value)); }
void Query::bind(double value) { database_.check(sqlite3_bind_double(statement_, ++bound_, value)); }
void Query::bind(std::nullopt_t /*null*/) { database_.check(sqlite3_bind_null(statement_, ++bound_)); }

void Query::bind(std::string_view text) {
  database_.check(
      sqlite3_bind_text64(statement_, ++bound_, start_of(text), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Query::bind(Blob blob) {
  database_.check(
      sqlite3_bind_blob64(statement_, ++bound_, start_of(blob.bytes), blob.bytes.size(), SQLITE_TRANSIENT));
}

Database::Database(fs::path file, int flags, int patience_ms)
    : file_(std::move(file)), connection_(nullptr, sqlite3_close_v2) {
  // Counting its memory would take one lock, shared by all lines and readers, for every allocation.
  [[maybe_unused]] static const int kOnce = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  if (flags == SQLITE_OPEN_READONLY) unlocked_as_of_ = fs::last_write_time(file_);
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(uri_of(file_, unlocked_as_of_.has_value()).c_str(), &opened,
                                     flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  check(result);
  check(sqlite3_busy_timeout(opened, patience_ms));
}

Database::~Database() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  // Closing does not do this for a file that was moved, which would then lack its latest rows.
  if (has_moved())
    sqlite3_wal_checkpoint_v2(connection_.get(), nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
}

std::unique_ptr<Database> Database::create(const fs::path& file, int patience_ms) {
  const Descriptor turn = file.empty() ? Descriptor() : take_turn(file);
  // Those of a file that was moved away may still be in use.
  if (!file.empty() && !fs::exists(file))
    for (const char* suffix : {"-wal", "-shm"}) fs::remove(beside(file, suffix));
  std::unique_ptr<Database> database(
      new Database(file, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, patience_ms));
  const bool is_new = !database->has_tables();
  if (is_new)
    database->script(fmt::format("PRAGMA page_size = {}; PRAGMA auto_vacuum = INCREMENTAL", kPageBytes));
  // Every time, since a backup comes without it, and its readers would hold up the line's writer.
  database->script("PRAGMA journal_mode = WAL");
  if (!is_new) return database;
  Transaction making(*database, Transaction::Kind::write);
  database->script(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {}", kTables,
                               kApplicationId, kFormat));
  making.commit();
  return database;
}

std::unique_ptr<Database> Database::open(const fs::path& file) {
  if (!fs::exists(file)) return nullptr;
  const auto opened = [&](int flags) {
    std::unique_ptr<Database> database(new Database(file, flags, kReadersPatienceMs));
    if (!database->has_tables()) database.reset();
    return database;
  };
  try {
    return opened(SQLITE_OPEN_READWRITE);
  } catch (const NoRoomBeside& error) {
    // Without a log, nobody writes it now and the file is all there is.
    if (size_of_log(file) == 0) return opened(SQLITE_OPEN_READONLY);
    throw std::runtime_error(
        fmt::format("{}: copy it and its -wal file to a folder that you can write", error.what()));
  }
}

bool Database::has_changed_unseen() const {
  std::error_code absent;
  return unlocked_as_of_ && *unlocked_as_of_ != fs::last_write_time(file_, absent);
}

bool Database::has_moved() const {
  int moved = 0;
  return sqlite3_file_control(connection_.get(), nullptr, SQLITE_FCNTL_HAS_MOVED, &moved) == SQLITE_OK &&
         moved != 0;
}

bool Database::is_outdated() const { return has_moved() || has_changed_unseen(); }
bool Database::is_in_place() const { return !in_memory() && !unlocked_as_of_ && !has_moved(); }

std::uintmax_t Database::log_bytes() const { return size_of_log(file_); }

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
  check(sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr));
  return statements_.emplace(sql, statement).first->second;
}

void Database::script(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

int Database::changes() const { return sqlite3_changes(connection_.get()); }
std::int64_t Database::last_id() const { return sqlite3_last_insert_rowid(connection_.get()); }

void Database::check(int result) const {
  if (result == SQLITE_OK) return;
  std::string text = file_.string() + ": " + sqlite3_errmsg(connection_.get());
  if (const int error = sqlite3_system_errno(connection_.get());
      error != 0 && (result == SQLITE_IOERR || result == SQLITE_CANTOPEN))
    text += " (" + std::generic_category().message(error) + ")";
  if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB)
    text += ": move it aside, and its line begins a new one";
  if (const int detail = sqlite3_extended_errcode(connection_.get());
      result == SQLITE_CANTOPEN || result == SQLITE_READONLY || detail == SQLITE_IOERR_SHMOPEN ||
      detail == SQLITE_IOERR_SHMSIZE)
    throw NoRoomBeside(text);
  throw std::runtime_error(text);
}

Transaction::Transaction(Database& database, Kind kind) : database_(database) {
  database_.run(kind == Kind::write ? "BEGIN IMMEDIATE" : "BEGIN");
}

// After a full disk or an I/O error, SQLite may or may not have rolled back by itself.
Transaction::~Transaction() {
  sqlite3* connection = database_.connection_.get();
  if (sqlite3_get_autocommit(connection) == 0)
    sqlite3_exec(connection, "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace oreflow::history
