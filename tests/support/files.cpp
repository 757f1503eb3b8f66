#include "support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace oreflow::testing {

namespace fs = std::filesystem;

fs::path source_directory() { return OREFLOW_SOURCE_DIRECTORY; }

fs::path shared_data(const std::string& relative) {
  return source_directory().parent_path() / "shared/data" / relative;
}

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

void write_file(const fs::path& path, const std::string& content) {
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
}

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "oreflow-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace oreflow::testing
