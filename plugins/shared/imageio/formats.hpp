#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace oreflow::imageio {

using Bytes = std::span<const std::uint8_t>;

enum class Medium : std::uint8_t { none, still, video };
enum class StillFormat : std::uint8_t { unknown, jpeg, png, tiff, bmp, webp, pnm };

// ASCII letters only.
std::string lower_case(std::string_view text);
// In lower case and with its dot, or empty.
std::string extension_of(std::string_view path);
// What a file's extension promises.
Medium medium_of(std::string_view path);
// What a file's first bytes say.
StillFormat format_of(Bytes content);

}  // namespace oreflow::imageio
