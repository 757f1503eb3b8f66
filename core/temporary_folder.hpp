#pragma once

#include <filesystem>
#include <oreflow/descriptor.hpp>

namespace oreflow::core {

// A new folder that only this user can open, removed with its content at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "oreflow-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw system_failure(path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path path() const { return path_; }
  std::string file(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace oreflow::core
