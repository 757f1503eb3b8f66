#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace oreflow::spool {

struct Message {
  std::int64_t id = 0;  // above 0, and rising along the queue
  std::string topic;
  std::string payload;
};

// A bounded queue in one SQLite file. A change that has returned survives a crash of the program; a power cut
// may undo the latest ones, but leaves the file whole. Not thread-safe. Failures throw, naming the file.
class Spool {
 public:
  static constexpr int kFormat = 1;

  // A file that is in use, or of another format, is refused. A damaged one is moved to PATH.damaged.
  Spool(const std::string& path, std::uint64_t max_bytes);
  ~Spool();

  // All or none. The oldest messages then go until the rest fit max_bytes of the file.
  void push(std::span<const Message> batch);
  // The oldest ones after that id. They stay until they are acknowledged.
  std::vector<Message> read(std::int64_t after_id, std::size_t max_count);
  // Removes all up to that id.
  void acknowledge(std::int64_t id);

  std::uint64_t size() const { return size_; }
  std::int64_t last_id() const { return last_id_; }
  std::uint64_t dropped() const { return dropped_; }  // for lack of room, in the file's whole life
  bool was_damaged() const { return was_damaged_; }

 private:
  class Database;
  void open(const std::string& path);
  std::uint64_t make_room(std::uint64_t size);

  std::unique_ptr<Database> database_;
  std::uint64_t max_bytes_;
  std::uint64_t size_ = 0;
  std::uint64_t dropped_ = 0;
  std::int64_t last_id_ = 0;
  bool was_damaged_ = false;
};

}  // namespace oreflow::spool
