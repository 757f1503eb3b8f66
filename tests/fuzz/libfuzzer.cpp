// libFuzzer's way in. OREFLOW_FUZZ names the target, and OREFLOW_FUZZ_GROWTH asks for the check of cost.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <random>

#include "harness.hpp"

namespace oreflow::fuzz {
namespace {

// With one piece repeated. Each copy has its number in place of a digit, so that names can differ.
std::string stretched(std::string_view input, std::size_t added_bytes) {
  std::minstd_rand random(std::hash<std::string_view>()(input));
  std::size_t start = random() % input.size();
  std::size_t length = 1 + random() % 8;
  if (random() % 2 == 0) {
    start = input.rfind('\n', start) + 1;
    length = std::min(input.find('\n', start), input.size()) + 1 - start;
  }
  const std::string_view piece = input.substr(start, length);
  const std::size_t digit = piece.find_first_of("0123456789");
  std::string text(input.substr(0, start));
  for (int copy = 100'000; !piece.empty() && text.size() < start + added_bytes; ++copy)
    text += digit == std::string::npos ? std::string(piece)
                                       : std::string(piece).replace(digit, 1, std::to_string(copy));
  return text.append(input.substr(start));
}

double cpu_time_s(Target target, const std::string& input) {
  const std::clock_t start = std::clock();
  target(input);
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

// Eight times the bytes cost 64 times as much where the work is quadratic.
void check_growth(Target target, std::string_view input) {
  constexpr std::size_t kShortBytes = 4096;
  constexpr double kWorthTellingS = 0.25;
  const std::string longer = stretched(input, 8 * kShortBytes);
  const double long_s = cpu_time_s(target, longer);
  if (long_s < kWorthTellingS) return;
  const double short_s = cpu_time_s(target, stretched(input, kShortBytes));
  if (std::min(long_s, cpu_time_s(target, longer)) < 25 * short_s) return;
  std::fprintf(stderr, "%.3f s, and %.3f s for %s\n", short_s, long_s,
               write_scratch("longer", longer).c_str());
  throw Violation{"time grows in proportion to the input"};
}

}  // namespace
}  // namespace oreflow::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace oreflow::fuzz;
  static const char* const kName = std::getenv("OREFLOW_FUZZ");
  static const Target kTarget = targets().at(kName != nullptr ? kName : "");
  static const bool kGrowth = std::getenv("OREFLOW_FUZZ_GROWTH") != nullptr;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  try {
    if (kGrowth && size > 0)
      check_growth(kTarget, input);
    else
      kTarget(input);
  } catch (const Violation& violation) {
    std::fprintf(stderr, "ERROR: it does not hold that %s\n", violation.property);
    std::abort();
  }
  return 0;
}
