#include "archive.hpp"

#include <minizip/unzip.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

namespace oreflow::tables {
namespace {

constexpr std::size_t kAlwaysAllowedBytes = 16 << 20;
constexpr std::size_t kMaxUnpackedBytes = 512 << 20;
constexpr std::size_t kMaxRatio = 100;  // sheets pack 5 to 30 times
constexpr std::size_t kMaxMembers = 2000;

void check(bool sound) {
  if (!sound) throw std::runtime_error("the workbook is damaged or incomplete: save or copy it again");
}

std::size_t unpacked_bytes(unzFile zip) {
  unz_file_info64 info{};
  check(unzGetCurrentFileInfo64(zip, &info, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK);
  return info.uncompressed_size;
}

}  // namespace

Archive::Archive(const std::string& path)
    : zip_(unzOpen64(path.c_str()), unzClose),
      budget_bytes_(
          std::clamp(kMaxRatio * std::filesystem::file_size(path), kAlwaysAllowedBytes, kMaxUnpackedBytes)) {
  check(zip_ != nullptr);
  const std::size_t budget_bytes = budget_bytes_;
  std::size_t members = 0;
  for (int found = unzGoToFirstFile(zip_.get()); found == UNZ_OK; found = unzGoToNextFile(zip_.get())) {
    if (++members > kMaxMembers) throw std::runtime_error("a workbook may have 2000 parts at most");
    take_from_budget(unpacked_bytes(zip_.get()));
  }
  budget_bytes_ = budget_bytes;
}

void Archive::take_from_budget(std::size_t bytes) {
  if (bytes > budget_bytes_)
    throw std::runtime_error(
        "a workbook may unpack to 512 MiB, and to 100 times its size, at most: save the sheet as CSV");
  budget_bytes_ -= bytes;
}

std::string Archive::read(const std::string& member) {
  constexpr int kIgnoreCase = 2;
  if (unzLocateFile(zip_.get(), member.c_str(), kIgnoreCase) != UNZ_OK) return "";
  const std::size_t size = unpacked_bytes(zip_.get());
  take_from_budget(size);
  std::string bytes(size, '\0');
  check(unzOpenCurrentFile(zip_.get()) == UNZ_OK);
  check(unzReadCurrentFile(zip_.get(), bytes.data(), size) == static_cast<int>(size));
  check(unzCloseCurrentFile(zip_.get()) == UNZ_OK);
  return bytes;
}

}  // namespace oreflow::tables
