#include "imageio/file_time.hpp"

#include <array>
#include <cmath>
#include <cstdio>
#include <ctime>

namespace oreflow::imageio {

std::string file_time(double unix_time_s) {
  constexpr long kMillion = 1'000'000;
  const long microseconds = std::lround(std::fmax(unix_time_s, 0) * kMillion);
  const std::time_t seconds = microseconds / kMillion;
  std::tm utc{};
  gmtime_r(&seconds, &utc);
  std::array<char, 48> text{};
  const std::size_t length = std::strftime(text.data(), text.size(), "%Y%m%dT%H%M%S", &utc);
  std::snprintf(text.data() + length, text.size() - length, ".%06ldZ", microseconds % kMillion);
  return text.data();
}

}  // namespace oreflow::imageio
