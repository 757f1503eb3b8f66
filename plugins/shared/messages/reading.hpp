// A plant's tag, from whatever form its publisher gives it.
#pragma once

#include <oreflow/sample.hpp>
#include <vector>

namespace oreflow::messages {

inline constexpr std::size_t kMaxReadingBytes = 256 << 10;

struct Reading {
  std::optional<double> value;
  std::optional<double> time_s;  // at the source, from the Unix epoch
  Verdict verdict;
};

// Where a JSON message holds things: keys or list positions, joined by dots. A time or quality that is named
// must be there. Otherwise the usual keys are tried, beside the value and then at the top.
struct Fields {
  std::string value = "value";
  std::string time;
  std::string quality;
};

// From a plain number, true or false, or JSON. Throws std::runtime_error, saying what is wrong without
// repeating the message.
Reading read_reading(std::string_view payload, const Fields& fields = {});

}  // namespace oreflow::messages
