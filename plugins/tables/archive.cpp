#include "archive.hpp"

#include <minizip/unzip.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <stdexcept>

#include "text.hpp"

namespace oreflow::tables {
namespace {

constexpr std::size_t kAlwaysAllowedBytes = 16 << 20;
constexpr std::size_t kMaxUnpackedBytes = 512 << 20;
constexpr std::size_t kMaxRatio = 100;  // sheets pack 5 to 30 times
constexpr std::size_t kMaxMembers = 2000;

void check(bool sound) {
  if (!sound) throw std::runtime_error("the workbook is damaged or incomplete: save or copy it again");
}

}  // namespace

Archive::Archive(const std::string& path) : zip_(unzOpen64(path.c_str()), unzClose) {
  check(zip_ != nullptr);
  std::size_t budget_bytes =
      std::clamp(kMaxRatio * std::filesystem::file_size(path), kAlwaysAllowedBytes, kMaxUnpackedBytes);
  std::size_t count = 0;
  for (int found = unzGoToFirstFile(zip_.get()); found == UNZ_OK; found = unzGoToNextFile(zip_.get())) {
    if (++count > kMaxMembers) throw std::runtime_error("a workbook may have 2000 parts at most");
    unz_file_info64 info{};
    std::array<char, 256> name{};
    check(unzGetCurrentFileInfo64(zip_.get(), &info, name.data(), name.size() - 1, nullptr, 0, nullptr, 0) ==
          UNZ_OK);
    // The declared size can be relied on, as no more than that is ever unpacked.
    if (info.uncompressed_size > budget_bytes)
      throw std::runtime_error(
          "a workbook may unpack to 512 MiB, and to 100 times its size, at most: save the sheet as CSV");
    budget_bytes -= info.uncompressed_size;
    // Some Windows programs write their own separator.
    std::ranges::replace(name, '\\', '/');
    members_[plain(name.data())] = {unzGetOffset64(zip_.get()), info.uncompressed_size};
  }
}

std::size_t Archive::size_of(const std::string& member) const {
  const auto found = members_.find(plain(member));
  return found == members_.end() ? 0 : found->second.bytes;
}

void Archive::open(const std::string& member) {
  check(unzSetOffset64(zip_.get(), members_.at(plain(member)).offset) == UNZ_OK);
  check(unzOpenCurrentFile(zip_.get()) == UNZ_OK);
}

void Archive::read(std::span<char> bytes) {
  check(unzReadCurrentFile(zip_.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  // Closing compares the checksum.
  if (unzeof(zip_.get()) == 1) check(unzCloseCurrentFile(zip_.get()) == UNZ_OK);
}

}  // namespace oreflow::tables
