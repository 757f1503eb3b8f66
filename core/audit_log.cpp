#include "audit_log.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <oreflow/descriptor.hpp>
#include <oreflow/waiting.hpp>

namespace oreflow::core {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// Entries are in the order written, so their times are too, but for a clock that was set back.
constexpr double kClockStepS = 3600;

Descriptor locked(const fs::path& path) {
  Descriptor lock(open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0640), path);
  while (flock(lock.get(), LOCK_EX) != 0)
    if (errno != EINTR) throw system_failure(path);
  return lock;
}

std::string line_of(const std::string& event, const json& fields) {
  const auto time_ms = static_cast<std::int64_t>(wall_time_s() * 1000);
  json entry = fields;
  entry["format"] = AuditLog::kFormat;
  entry["time_s"] = static_cast<double>(time_ms) / 1000;
  entry["time"] = fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(time_ms / 1000), time_ms % 1000);
  entry["event"] = event;
  return entry.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

// Gives a file's lines from the last to the first.
class LinesBackward {
 public:
  explicit LinesBackward(const fs::path& path)
      : file_(path, std::ios::binary | std::ios::ate), unread_(file_ ? std::streamoff(file_.tellg()) : 0) {}

  bool next(std::string& line) {
    while (unread_ > 0 && held_.find('\n') == std::string::npos) {
      if (held_.size() > AuditLog::kMaxEntryBytes) held_.clear();
      const std::streamoff size = std::min<std::streamoff>(unread_, AuditLog::kMaxEntryBytes);
      std::string block(size, '\0');
      file_.seekg(unread_ -= size).read(block.data(), size);
      held_.insert(0, block);
    }
    if (held_.empty()) return false;
    const std::size_t end = held_.rfind('\n');
    line = held_.substr(end + 1);
    held_.resize(end == std::string::npos ? 0 : end);
    return true;
  }

 private:
  std::ifstream file_;
  std::streamoff unread_;
  std::string held_;
};

}  // namespace

fs::path AuditLog::file(int age) const {
  return folder_ / (age == 0 ? "audit.jsonl" : fmt::format("audit.{}.jsonl", age));
}

void AuditLog::rotate() const {
  fs::remove(file(bound_.files - 1));
  for (int age = bound_.files - 2; age >= 0; --age)
    if (fs::exists(file(age))) fs::rename(file(age), file(age + 1));
}

void AuditLog::write(const std::string& event, const json& fields) const {
  std::string line = line_of(event, fields);
  if (line.size() > kMaxEntryBytes) throw std::length_error("an audit entry is past the limit of 64 KiB");
  const Descriptor lock = locked(folder_ / "audit.lock");
  const fs::path path = file(0);
  std::error_code absent;
  if (const auto size = fs::file_size(path, absent); !absent && size + line.size() > bound_.file_bytes)
    rotate();

  const Descriptor log(open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0640), path);
  // A power cut or a full disk may have left half a line.
  char last = '\n';
  const off_t size = lseek(log.get(), 0, SEEK_END);
  if (size > 0 && pread(log.get(), &last, 1, size - 1) == 1 && last != '\n') line.insert(0, 1, '\n');
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t written = ::write(log.get(), rest.data(), rest.size());
    if (written < 0) throw system_failure(path);
    rest.remove_prefix(written);
  }
}

json AuditLog::newest(const Query& query) const {
  // All are opened first, so that a rotation meanwhile shows no entry twice.
  std::vector<LinesBackward> files;
  files.reserve(bound_.files);
  for (int age = 0; age < bound_.files; ++age) files.emplace_back(file(age));

  json found = json::array();
  for (LinesBackward& lines : files) {
    for (std::string line; found.size() < query.limit && lines.next(line);) {
      json entry = json::parse(line, nullptr, false);
      if (!entry.is_object() || !entry["time_s"].is_number()) continue;
      const double time_s = entry["time_s"];
      if (time_s < query.from_s - kClockStepS) return found;
      if (time_s >= query.from_s && time_s <= query.to_s &&
          (query.event.empty() || entry["event"] == query.event))
        found.push_back(std::move(entry));
    }
  }
  return found;
}

}  // namespace oreflow::core
