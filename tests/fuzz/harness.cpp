#include "harness.hpp"

#include <fstream>

#include "temporary_folder.hpp"

namespace oreflow::fuzz {

std::map<std::string, Target>& targets() {
  static std::map<std::string, Target> all;
  return all;
}

std::string_view take_until(std::string_view& rest, std::string_view separator) {
  const std::string_view taken = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(taken.size() + separator.size(), rest.size()));
  return taken;
}

std::filesystem::path scratch_folder() {
  static const core::TemporaryFolder kFolder;
  return kFolder.path();
}

std::string write_scratch(const std::filesystem::path& name, std::string_view bytes) {
  const std::filesystem::path path = scratch_folder() / name;
  // ext4 waits for the disk when a file is written over.
  std::filesystem::remove(path);
  require(!(std::ofstream(path, std::ios::binary) << bytes << std::flush).fail(),
          "the scratch file is written");
  return path;
}

}  // namespace oreflow::fuzz
