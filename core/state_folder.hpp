#pragma once

#include <filesystem>
#include <memory>
#include <vector>

namespace oreflow::core {

// Any name as one harmless part of a path.
std::string folder_name(const std::string& name);

// Where lines keep what outlives the process: ROOT/lines/LINE holds a line's history, control socket and
// nodes' folders. Nothing is made until a line asks. Copies share their locks.
class StateFolder {
 public:
  // By default $STATE_DIRECTORY, which systemd sets, or else oreflow in the user's XDG state folder.
  StateFolder() : StateFolder("") {}
  explicit StateFolder(const std::filesystem::path& root);

  const std::filesystem::path& root() const { return root_; }
  // For readers: the names of the lines that have a folder, and the folder of one, which may not exist.
  std::vector<std::string> line_names() const;
  std::filesystem::path line(const std::string& name) const;

  // For the process that runs the line: makes its folder and locks it until the process ends. Where another
  // process holds it, a root that was named throws, and the default one gives NAME-2, NAME-3 and so on.
  std::filesystem::path take_line(const std::string& name);
  // For a child process, whose parent holds the lock.
  void adopt_line(const std::string& name, const std::filesystem::path& folder);
  void release_line(const std::string& name);

 private:
  struct Locks;
  std::filesystem::path root_;
  bool named_;
  std::shared_ptr<Locks> locks_;
};

}  // namespace oreflow::core
