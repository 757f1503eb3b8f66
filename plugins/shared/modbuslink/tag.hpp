// Where a number lies in a Modbus device, and how it is coded.
#pragma once

#include <cstdint>
#include <optional>
#include <oreflow/setting.hpp>

namespace oreflow::modbuslink {

enum class Area : std::uint8_t { coil, discrete, holding, input };
enum class Type : std::uint8_t { bit, int16, uint16, int32, uint32, float32 };
std::string_view name_of(Area area);

using Words = std::vector<std::uint16_t>;  // or bits, one to a word

struct Tag {
  Area area = Area::holding;
  int address = 0;  // from 0, as on the wire
  Type type = Type::uint16;
  bool low_word_first = false;
  double scale = 1;  // value = raw × scale + offset
  double offset = 0;

  int width() const { return type >= Type::int32 ? 2 : 1; }
  // Empty for a float that is no number.
  std::optional<double> decode(const std::uint16_t* words) const;
  // The nearest that the type holds. Empty where the value is out of its range.
  std::optional<Words> encode(double value) const;
  // What stands for "unknown": NaN, the lowest signed integer or the highest unsigned one.
  Words unknown() const;
  // Values `offset` plus a multiple of this survive coding, from `low` to `high`.
  double spacing(double low, double high) const;
};

// From "coil 7" or "holding 100 int16 scale=0.1 offset=4". A register's type is never guessed. Throws
// SettingError.
Tag read_tag(const Setting& setting, bool low_word_first);

}  // namespace oreflow::modbuslink
