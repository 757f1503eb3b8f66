#include "reading.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "utc_time.hpp"

namespace oreflow::messages {
namespace {

using nlohmann::json;

constexpr std::size_t kMaxReasonBytes = 200;
constexpr double kFirstMillisecondTime = 1e11;  // 1973 in milliseconds, 5138 in seconds

template <class Number>
std::optional<Number> number_in(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpace)));
  text = text.substr(0, text.find_last_not_of(kSpace) + 1);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
  if (result.ec != std::errc() || result.ptr != text.data() + text.size()) return std::nullopt;
  return number;
}

const json* child(const json& parent, const std::string& key) {
  if (!parent.is_array()) return parent.contains(key) ? &parent[key] : nullptr;
  const auto position = number_in<std::size_t>(key);
  return position && *position < parent.size() ? &parent[*position] : nullptr;
}

struct Found {
  const json* parent;
  const json* value;
};

// Keys may hold dots themselves, so the whole rest of the path is tried first.
Found find(const json& message, const std::string& path) {
  const json* parent = &message;
  for (std::size_t from = 0; parent != nullptr;) {
    if (const json* value = child(*parent, path.substr(from))) return {parent, value};
    const std::size_t dot = path.find('.', from);
    if (dot == std::string::npos) break;
    parent = child(*parent, path.substr(from, dot - from));
    from = dot + 1;
  }
  throw std::runtime_error("it has no field '" + path + "'");
}

// In oreflow's own messages the value's neighbours are columns, whatever their names.
const json* usual(const json& message, const json& parent, std::initializer_list<const char*> keys) {
  const bool own = message.contains("format") && message.contains("origin");
  for (const json* object : {own ? &message : &parent, &message})
    for (const char* key : keys)
      if (object->contains(key)) return &(*object)[key];
  return nullptr;
}

std::optional<double> value_of(const json& value) {
  if (value.is_null()) return std::nullopt;
  if (value.is_boolean()) return value.get<bool>() ? 1 : 0;
  if (value.is_number()) return value.get<double>();
  const auto number = value.is_string() ? number_in<double>(value.get<std::string>()) : std::nullopt;
  if (!number) throw std::runtime_error("its value is not a number");
  return std::isfinite(*number) ? number : std::nullopt;
}

double time_of(const json& time) {
  std::optional<double> number;
  if (time.is_number()) number = time.get<double>();
  if (time.is_string()) {
    if (const auto time_s = unix_time_of(time.get<std::string>())) return *time_s;
    number = number_in<double>(time.get<std::string>());
  }
  if (!number || !std::isfinite(*number))
    throw std::runtime_error("its time is neither Unix time nor ISO 8601 with Z or an offset");
  const double time_s = *number < kFirstMillisecondTime ? *number : *number / 1e3;
  if (std::abs(time_s) > kFurthestTimeS) throw std::runtime_error("its time is out of range");
  return time_s;
}

Quality quality_of(const json& quality) {
  if (quality.is_boolean()) return quality.get<bool>() ? Quality::good : Quality::bad;
  if (quality.is_number()) {
    // OPC Classic: the top two bits of a byte.
    const auto code = quality.get<double>();
    if (code >= 192 && code < 256) return Quality::good;
    return code >= 64 && code < 128 ? Quality::uncertain : Quality::bad;
  }
  std::string word = quality.is_string() ? quality.get<std::string>() : "";
  std::ranges::transform(word, word.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (word.starts_with("good")) return Quality::good;
  return word.starts_with("bad") ? Quality::bad : Quality::uncertain;
}

std::string reason_in(const json* reason, Quality quality) {
  std::string text = reason != nullptr && reason->is_string() ? reason->get<std::string>() : "";
  if (text.empty() || text.size() > kMaxReasonBytes) return std::string(name_of(quality)) + " at its source";
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

}  // namespace

Reading read_reading(std::string_view payload, const Fields& fields) {
  if (payload.size() > kMaxReadingBytes) throw std::runtime_error("it is larger than 256 KiB");
  const auto plain = number_in<double>(payload);
  const json message = plain ? json(std::string(payload)) : json::parse(payload, nullptr, false);
  if (message.is_discarded()) throw std::runtime_error("it is neither a number nor JSON");
  const bool bare = message.is_primitive() && fields.value == Fields().value;
  const Found found = bare ? Found{&message, &message} : find(message, fields.value);
  const json* origin = child(message, "origin");
  if (origin != nullptr && *origin == "replayed") throw std::runtime_error("it is from a replay");

  Reading reading{.value = value_of(*found.value)};
  const json* time = fields.time.empty()
                         ? usual(message, *found.parent, {"time", "timestamp", "ts", "time_s"})
                         : find(message, fields.time).value;
  if (time != nullptr) reading.time_s = time_of(*time);
  const json* quality = fields.quality.empty() ? usual(message, *found.parent, {"quality"})
                                               : find(message, fields.quality).value;
  if (const Quality level = quality != nullptr ? quality_of(*quality) : Quality::good; level != Quality::good)
    reading.verdict = {level, reason_in(usual(message, *found.parent, {"reason"}), level)};
  if (origin != nullptr && *origin == "simulated") reading.verdict.lower(Quality::uncertain, "simulated");
  return reading;
}

}  // namespace oreflow::messages
