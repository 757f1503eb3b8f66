#pragma once

#include <cstdlib>
#include <filesystem>
#include <oreflow/descriptor.hpp>

namespace oreflow::web {

// For a file on its way to or from a browser. Only this user can open it, and it goes with the scope.
class ScratchFolder {
 public:
  ScratchFolder() : path_(std::filesystem::temp_directory_path() / "oreflow-web-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw system_failure(path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string file(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace oreflow::web
