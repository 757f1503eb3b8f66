// The SQLite file, with its tables.
#pragma once

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace oreflow::history {

inline constexpr const char* kFileName = "history.sqlite";

// Milliseconds from the Unix epoch.
using Ms = std::int64_t;
inline constexpr Ms kMinute = 60'000;
inline constexpr Ms kDay = 86'400'000;
inline constexpr Ms kNever = 1'000'000'000'000'000;

inline Ms to_ms(double time_s) {
  if (std::isnan(time_s)) throw std::invalid_argument("a time is not a number");
  return std::abs(time_s) < 1e12 ? std::llround(time_s * 1000) : (time_s < 0 ? -kNever : kNever);
}
inline double to_s(Ms time) { return static_cast<double>(time) / 1000; }
inline Ms round_down(Ms time, Ms step) { return time - (time % step + step) % step; }
inline Ms round_up(Ms time, Ms step) { return round_down(time + step - 1, step); }

struct Blob {
  std::string_view bytes;
};

class Database;

// One use of a statement. What `bytes` gives lasts until `next`.
class Query {
 public:
  template <class... Values>
  Query(const Database& database, sqlite3_stmt* statement, const Values&... values)
      : database_(database), statement_(statement) {
    (bind(values), ...);
  }
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query();

  bool next();
  bool is_null(int column) const;
  std::int64_t whole(int column) const;
  double number(int column) const;
  std::string_view bytes(int column) const;
  std::string text(int column) const { return std::string(bytes(column)); }

 private:
  void bind(std::int64_t value);
  void bind(int value) { bind(std::int64_t{value}); }
  void bind(double value);
  void bind(std::string_view text);
  void bind(Blob blob);
  void bind(std::nullopt_t null);
  template <class T>
  void bind(const std::optional<T>& maybe) {
    maybe ? bind(*maybe) : bind(std::nullopt);
  }

  const Database& database_;
  sqlite3_stmt* statement_;
  int bound_ = 0;
};

class Database {
 public:
  static constexpr int kFormat = 1;
  static constexpr std::int64_t kPageBytes = 4096;

  // Makes the file and its tables if need be. An empty path is an empty history in memory.
  static std::unique_ptr<Database> create(const std::filesystem::path& file, int patience_ms = 10'000);
  // Null where there is no history yet. In a folder that is read-only or full, it can only read.
  static std::unique_ptr<Database> open(const std::filesystem::path& file);
  ~Database();

  bool in_memory() const { return file_.empty(); }
  // Whether it must be opened again to show what the file of its name holds.
  bool is_outdated() const;
  // Whether what it writes goes to the file of its name. Somebody may have moved or deleted that.
  bool is_in_place() const;
  // The size of the write-ahead log, which cannot be reused while any reader stays in one transaction.
  std::uintmax_t log_bytes() const;

  template <class... Values>
  Query query(std::string_view sql, const Values&... values) {
    return Query(*this, prepared(sql), values...);
  }
  // Gives the number of rows that it changed.
  template <class... Values>
  int run(std::string_view sql, const Values&... values) {
    for (Query step = query(sql, values...); step.next();) continue;
    return changes();
  }
  // The first column of the first row.
  template <class... Values>
  std::optional<std::int64_t> whole(std::string_view sql, const Values&... values) {
    Query row = query(sql, values...);
    return row.next() && !row.is_null(0) ? std::optional(row.whole(0)) : std::nullopt;
  }
  void script(const std::string& sql);
  std::int64_t last_id() const;

 private:
  friend class Query;
  friend class Transaction;

  Database(std::filesystem::path file, int flags, int patience_ms);
  void check(int result) const;
  bool has_moved() const;
  bool has_changed_unseen() const;
  sqlite3_stmt* prepared(std::string_view sql);
  int changes() const;
  bool has_tables();

  std::filesystem::path file_;
  std::optional<std::filesystem::file_time_type> unlocked_as_of_;  // where it is read without locks
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::string, sqlite3_stmt*, std::less<>> statements_;
};

// Undone unless committed. One that only reads sees the file as it was at one moment.
class Transaction {
 public:
  enum class Kind : std::uint8_t { read, write };

  Transaction(Database& database, Kind kind);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit() { database_.run("COMMIT"); }

 private:
  Database& database_;
};

}  // namespace oreflow::history
