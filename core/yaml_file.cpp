#include "yaml_file.hpp"

#include <array>
#include <cstring>
#include <fstream>

namespace oreflow::core {

Setting read_yaml_file(const std::filesystem::path& path, std::vector<SettingError>& errors) {
  if (std::error_code absent; std::filesystem::is_directory(path, absent))
    throw SettingError({path.string()}, "this is a folder, and not a YAML file");
  std::ifstream file(path, std::ios::binary);
  std::string text;
  // In pieces, so that a video given by mistake is refused without being read.
  for (std::array<char, 16384> piece{}; file && text.size() <= kMaxYamlBytes;)
    text.append(piece.data(), file.read(piece.data(), piece.size()).gcount());
  if (!file && !file.eof())
    throw SettingError({path.string()}, std::string("cannot read it: ") + std::strerror(errno));
  return parse_yaml(text, path.string(), errors);
}

}  // namespace oreflow::core
