#pragma once

#include <memory>
#include <string>

namespace oreflow::tables {

// The zip file that a workbook is. One that would unpack to too much is refused before anything is unpacked.
class Archive {
 public:
  explicit Archive(const std::string& path);
  // Empty where there is no such member.
  std::string read(const std::string& member);

 private:
  void take_from_budget(std::size_t bytes);

  std::unique_ptr<void, int (*)(void*)> zip_;
  std::size_t budget_bytes_;
};

}  // namespace oreflow::tables
