#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>

namespace oreflow::tables {

// The zip file that a workbook is. One that would unpack to too much is refused before anything is unpacked.
class Archive {
 public:
  explicit Archive(const std::string& path);

  // Unpacked; 0 where there is no such member.
  std::size_t size_of(const std::string& member) const;
  // One member is open at a time.
  void open(const std::string& member);
  // Its next bytes, which must be there.
  void read(std::span<char> bytes);

 private:
  struct Member {
    std::uint64_t offset;  // in the directory
    std::size_t bytes;
  };

  std::unique_ptr<void, int (*)(void*)> zip_;
  std::map<std::string, Member> members_;  // in lower case
};

}  // namespace oreflow::tables
