#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace oreflow::core {

// A line's record of who did what, and of what its guards decided: one JSON object to a line, in
// LINE_FOLDER/audit.jsonl. When that is full it becomes audit.1.jsonl, and so on; the oldest is deleted.
//
// Every entry has "format", "time_s" (from the Unix epoch), "time" (the same in UTC, as text) and "event". By
// custom it has "who" if a person did it, "node" if a node did, and "text": one sentence, fit to show.
//
// An object is only a path: any number of them, on any threads and in any processes, may share a log.
class AuditLog {
 public:
  static constexpr int kFormat = 1;
  static constexpr std::size_t kMaxEntryBytes = 64U << 10U;

  struct Bound {
    std::uintmax_t file_bytes;
    int files;
  };
  struct Query {
    double from_s = 0;
    double to_s = std::numeric_limits<double>::infinity();
    std::size_t limit = 200;
    std::string event;  // empty for all
  };

  explicit AuditLog(std::filesystem::path line_folder, Bound bound = {16U << 20U, 8})
      : folder_(std::move(line_folder)), bound_(bound) {}

  // Adds an entry with these fields, an object. Throws where it cannot be written.
  void write(const std::string& event, const nlohmann::json& fields) const;
  // An array of the newest entries that match, newest first. Damaged lines are passed over.
  nlohmann::json newest(const Query& query) const;

 private:
  std::filesystem::path file(int age) const;
  void rotate() const;

  std::filesystem::path folder_;
  Bound bound_;
};

}  // namespace oreflow::core
