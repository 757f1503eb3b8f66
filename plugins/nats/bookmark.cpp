#include "bookmark.hpp"

#include <filesystem>
#include <fstream>
#include <iomanip>
#include <oreflow/descriptor.hpp>

namespace oreflow::nats {
namespace {

constexpr int kFormat = 1;

}  // namespace

Bookmark read_bookmark(const std::string& path) {
  std::ifstream file(path);
  int format = 0;
  // A power cut may leave it empty.
  if (!(file >> format)) return {};
  Bookmark read;
  file >> std::quoted(read.stream) >> read.sequence >> read.taken >> std::quoted(read.run) >> read.frame;
  if (format != kFormat || !file || read.sequence == 0)
    throw std::runtime_error(path + " is not in format 1: delete it, to read all that the servers hold");
  return read;
}

void write_bookmark(const std::string& path, const Bookmark& bookmark) {
  std::ofstream file(path + ".new");
  file << kFormat << ' ' << std::quoted(bookmark.stream) << ' ' << bookmark.sequence << ' ' << bookmark.taken
       << ' ' << std::quoted(bookmark.run) << ' ' << bookmark.frame << '\n';
  if (!file.flush()) throw system_failure(path);
  std::filesystem::rename(path + ".new", path);
}

}  // namespace oreflow::nats
