#include "learning/files.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstring>
#include <fstream>
#include <set>
#include <vector>

namespace oreflow::core {

namespace fs = std::filesystem;

std::string read_bytes(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  std::string bytes(error ? 0 : size, '\0');
  if (error || !std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size)))
    throw std::runtime_error(
        fmt::format("cannot read {}: {}", path.string(), error ? error.message() : std::strerror(errno)));
  return bytes;
}

void replace_file(const fs::path& path, std::string_view bytes) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  const bool is_device = fs::is_other(path, ignored);
  const fs::path staged = is_device ? path : path.parent_path() / fmt::format(".oreflow-{}.tmp", getpid());
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(staged.c_str(), "wb"), std::fclose);
  const bool written = file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
                       std::fflush(file.get()) == 0;
  if (written &&
      (is_device || (fsync(fileno(file.get())) == 0 && std::rename(staged.c_str(), path.c_str()) == 0)))
    return;
  const std::string cause = std::strerror(errno);
  if (!is_device) fs::remove(staged, ignored);
  throw std::runtime_error(fmt::format("cannot write {}: {}", path.string(), cause));
}

void check_writable_folder(const fs::path& folder) {
  std::error_code error;
  fs::path existing = fs::absolute(folder);
  while (!fs::exists(existing, error) && existing.has_relative_path()) existing = existing.parent_path();
  if (!fs::is_directory(existing, error) || access(existing.c_str(), W_OK) != 0)
    throw std::runtime_error(fmt::format("cannot write in {}: {} is no folder that can be written",
                                         folder.string(), existing.string()));
}

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string content_digest(const fs::path& path) {
  std::set<fs::path> files{path};
  std::set<fs::path> folders;
  std::error_code error;
  const auto options =
      fs::directory_options::follow_directory_symlink | fs::directory_options::skip_permission_denied;
  for (fs::recursive_directory_iterator entry(path, options, error); entry != fs::end(entry);
       entry.increment(error)) {
    files.insert(entry->path());
    if (entry->is_directory(error) && !folders.insert(fs::canonical(entry->path(), error)).second)
      entry.disable_recursion_pending();
  }
  std::string digests = path.filename().string();
  std::vector<char> piece(1U << 20U);
  for (const fs::path& file : files) {
    if (!fs::is_regular_file(file, error)) continue;
    digests += file.lexically_relative(path).string();
    for (std::ifstream stream(file, std::ios::binary); stream;) {
      stream.read(piece.data(), static_cast<std::streamsize>(piece.size()));
      digests += digest({piece.data(), static_cast<std::size_t>(stream.gcount())});
    }
  }
  return digest(digests);
}

}  // namespace oreflow::core
