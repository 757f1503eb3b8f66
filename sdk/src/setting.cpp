#include <strings.h>

#include <charconv>
#include <cmath>
#include <oreflow/setting.hpp>

namespace oreflow {
namespace {

[[noreturn]] void expected(const Setting& setting, const std::string& what) {
  const std::string found = setting.kind == Setting::Kind::null ? "nothing" : "'" + setting.flow_text() + "'";
  throw SettingError(setting.where, "expected " + what + ", found " + found);
}

template <class T>
bool parse_number(const Setting& setting, T& value) {
  std::string_view text = setting.text;
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  return setting.kind == Setting::Kind::scalar && result.ec == std::errc() &&
         result.ptr == text.data() + text.size();
}

}  // namespace

std::string Location::text() const {
  return line == 0 ? file : file + ":" + std::to_string(line) + ":" + std::to_string(column);
}

Setting Setting::scalar(std::string text, Location where) {
  return {.kind = Kind::scalar, .text = std::move(text), .where = std::move(where)};
}

Setting Setting::list(std::vector<Setting> items, Location where) {
  return {.kind = Kind::list, .items = std::move(items), .where = std::move(where)};
}

const Setting* Setting::find(std::string_view key) const {
  for (std::size_t i = 0; i < keys.size(); ++i)
    if (keys[i].text == key) return &items[i];
  return nullptr;
}

void Setting::set(const Setting& key, Setting value) {
  kind = Kind::map;
  if (const Setting* found = find(key.text)) {
    items[found - items.data()] = std::move(value);
    return;
  }
  keys.push_back(key);
  items.push_back(std::move(value));
}

std::string Setting::flow_text() const {
  if (kind == Kind::null || kind == Kind::scalar) return text;
  std::string inside;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) inside += ", ";
    if (kind == Kind::map) inside += keys[i].text + ": ";
    inside += items[i].flow_text();
  }
  return kind == Kind::map ? "{" + inside + "}" : "[" + inside + "]";
}

void read(const Setting& setting, bool& value) {
  value = strcasecmp(setting.text.c_str(), "true") == 0;
  if (!value && strcasecmp(setting.text.c_str(), "false") != 0) expected(setting, "true or false");
}

void read(const Setting& setting, int& value) {
  double number = 0;
  if (!parse_number(setting, number) || number != std::round(number) || std::abs(number) > INT32_MAX)
    expected(setting, "a whole number");
  value = static_cast<int>(number);
}

void read(const Setting& setting, double& value) {
  if (parse_number(setting, value) && std::isfinite(value)) return;
  const bool comma = setting.text.find(',') != std::string::npos;
  expected(setting, comma ? "a number with a decimal point" : "a number");
}

void read(const Setting& setting, std::string& value) {
  if (setting.kind != Setting::Kind::scalar) expected(setting, "text");
  value = setting.text;
}

void read(const Setting& setting, Setting& value) {
  if (setting.kind != Setting::Kind::map) expected(setting, "a map of names to values");
  value = setting;
}

}  // namespace oreflow
