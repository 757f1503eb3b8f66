#pragma once

#include <cstdint>
#include <string>

namespace oreflow::nats {

// The last sample that a line has taken from a stream, so that it goes on from there after a restart.
struct Bookmark {
  std::string stream;          // its identity, and the subject
  std::uint64_t sequence = 1;  // of the message
  std::uint64_t taken = 0;     // of that message's records
  std::string run;             // of the sender
  std::uint64_t frame = 0;

  bool operator==(const Bookmark&) const = default;
};

// The start of everything, where the file is missing. Throws for one of another format.
Bookmark read_bookmark(const std::string& path);
void write_bookmark(const std::string& path, const Bookmark& bookmark);

}  // namespace oreflow::nats
