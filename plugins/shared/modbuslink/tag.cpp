#include "modbuslink/tag.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <oreflow/errors.hpp>
#include <sstream>

namespace oreflow::modbuslink {
namespace {

const std::vector<std::string> kAreas{"coil", "discrete", "holding", "input"};
const std::vector<std::string> kTypes{"int16", "uint16", "int32", "uint32", "float32"};

struct Span {
  double lowest;
  double highest;
};
// By Type.
constexpr std::array<Span, 6> kSpans{{{0, 1},
                                      {INT16_MIN, INT16_MAX},
                                      {0, UINT16_MAX},
                                      {INT32_MIN, INT32_MAX},
                                      {0, UINT32_MAX},
                                      {-FLT_MAX, FLT_MAX}}};

// The double that is nearest to how the number prints: 0.1, not 0.10000000149.
template <class... Format>
double as_printed(Format... number) {
  std::array<char, 40> text{};
  const char* end = std::to_chars(text.data(), text.data() + text.size(), number...).ptr;
  double value = 0;
  std::from_chars(text.data(), end, value);
  return value;
}

Words words_of(const Tag& tag, std::uint32_t bits) {
  const auto low = static_cast<std::uint16_t>(bits);
  const auto high = static_cast<std::uint16_t>(bits >> 16U);
  if (tag.width() == 1) return {low};
  return tag.low_word_first ? Words{low, high} : Words{high, low};
}

std::size_t choice(const std::string& word, const std::vector<std::string>& choices, const std::string& what,
                   const Location& where) {
  const auto found = std::ranges::find(choices, word);
  if (found == choices.end()) throw SettingError(where, "expected " + what + suggestion(word, choices));
  return found - choices.begin();
}

}  // namespace

std::string_view name_of(Area area) { return kAreas[static_cast<std::size_t>(area)]; }

std::optional<double> Tag::decode(const std::uint16_t* words) const {
  std::uint32_t bits = words[0];
  if (width() == 2) bits = low_word_first ? bits | std::uint32_t{words[1]} << 16U : bits << 16U | words[1];
  double raw = bits;
  if (type == Type::int16) raw = static_cast<std::int16_t>(bits);
  if (type == Type::int32) raw = static_cast<std::int32_t>(bits);
  if (type == Type::float32) {
    if (!std::isfinite(std::bit_cast<float>(bits))) return std::nullopt;
    raw = as_printed(std::bit_cast<float>(bits));
  }
  const double value = raw * scale + offset;
  if (!std::isfinite(value)) return std::nullopt;
  return as_printed(value, std::chars_format::general, 14);
}

std::optional<Words> Tag::encode(double value) const {
  double raw = (value - offset) / scale;
  if (type != Type::float32) raw = std::round(raw);
  const Span span = kSpans.at(static_cast<std::size_t>(type));
  if (std::isnan(raw) || raw < span.lowest || raw > span.highest) return std::nullopt;
  return words_of(*this, type == Type::float32 ? std::bit_cast<std::uint32_t>(static_cast<float>(raw))
                                               : static_cast<std::uint32_t>(static_cast<std::int64_t>(raw)));
}

Words Tag::unknown() const {
  if (type == Type::float32) return words_of(*this, 0x7FC00000);
  const Span span = kSpans.at(static_cast<std::size_t>(type));
  return words_of(*this, static_cast<std::uint32_t>(
                             static_cast<std::int64_t>(span.lowest < 0 ? span.lowest : span.highest)));
}

double Tag::spacing(double low, double high) const {
  if (type != Type::float32) return std::abs(scale);
  // Any decimal of FLT_DIG digits comes back from a float unchanged.
  const double largest = std::max(std::abs(low - offset), std::abs(high - offset)) / std::abs(scale);
  return std::abs(scale) * std::pow(10, std::ceil(std::log10(largest)) - FLT_DIG);
}

Tag read_tag(const Setting& setting, bool low_word_first) {
  std::string text;
  read(setting, text);
  std::istringstream words(text);
  const auto next = [&] {
    std::string word;
    words >> word;
    return word;
  };
  const Location& where = setting.where;
  Tag tag{.type = Type::bit, .low_word_first = low_word_first};
  tag.area = static_cast<Area>(
      choice(next(), kAreas, "an address such as 'holding 100 float32' or 'coil 7'", where));
  read(Setting::scalar(next(), where), tag.address);
  if (tag.area >= Area::holding)
    tag.type = static_cast<Type>(1 + choice(next(), kTypes, "the register's type after its address", where));
  if (tag.address < 0 || tag.address + tag.width() > UINT16_MAX + 1)
    throw SettingError(where, "addresses run from 0 to 65535");
  for (std::string word = next(); !word.empty(); word = next()) {
    const bool is_scale = word.starts_with("scale=");
    if (tag.type == Type::bit || (!is_scale && !word.starts_with("offset=")))
      throw SettingError(where,
                         "unexpected '" + word + "': a register may add scale=NUMBER and offset=NUMBER");
    read(Setting::scalar(word.substr(word.find('=') + 1), where), is_scale ? tag.scale : tag.offset);
  }
  if (!std::isnormal(tag.scale) || !std::isfinite(tag.offset))
    throw SettingError(where, "the scale cannot be 0");
  return tag;
}

}  // namespace oreflow::modbuslink
