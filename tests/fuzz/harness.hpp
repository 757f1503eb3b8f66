// A target hands any bytes to one of the product's readers, and checks what must hold for all of them.
#pragma once

#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

namespace oreflow::fuzz {

// Says whether the reader took the input. Any exception is a fault.
using Target = bool (*)(std::string_view input);
std::map<std::string, Target>& targets();

#define OREFLOW_FUZZ_TARGET(name)                                                   \
  bool name(std::string_view input);                                                \
  [[maybe_unused]] const bool name##_added = targets().emplace(#name, name).second; \
  bool name(std::string_view input)

// Not a std::exception, so that nothing takes it for a refusal.
struct Violation {
  const char* property;
};

inline void require(bool holds, const char* property) {
  if (!holds) throw Violation{property};
}

// False where the step refuses its input. std::bad_alloc, std::out_of_range and the like tell a user nothing,
// and are no refusal.
template <class Step>
bool accepts(const Step& step) {
  try {
    step();
    return true;
  } catch (const std::runtime_error&) {
  } catch (const std::invalid_argument&) {
  }
  return false;
}

// Takes what stands before the separator off the front, and the separator too.
std::string_view take_until(std::string_view& rest, std::string_view separator);

// This process's own, and removed at its end.
std::filesystem::path scratch_folder();
// Gives the file's path.
std::string write_scratch(const std::filesystem::path& name, std::string_view bytes);

}  // namespace oreflow::fuzz
