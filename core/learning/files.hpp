#pragma once

#include <filesystem>
#include <string>

namespace oreflow::core {

// Both throw with the file and the cause.
std::string read_bytes(const std::filesystem::path& path);
// Whole and on the disk, or not at all. Makes the folders above it.
void replace_file(const std::filesystem::path& path, std::string_view bytes);

// Throws where the folder could not be made or written, so that no work is spent in vain.
void check_writable_folder(const std::filesystem::path& folder);

// 32 hexadecimal digits.
std::string digest(std::string_view bytes);
// Of a file, or of the names and contents of all that a folder holds.
std::string content_digest(const std::filesystem::path& path);

}  // namespace oreflow::core
