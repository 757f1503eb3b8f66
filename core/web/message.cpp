#include "web/message.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <cmath>

namespace oreflow::web {
namespace {

std::string decoded(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = text[i];
    if (byte == '%') {
      const char* digits = text.data() + i + 1;
      if (i + 2 >= text.size() || std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2 ||
          byte == 0)
        throw Refusal(400, "the address has a wrong % escape");
      i += 2;
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

std::string value_of(const std::map<std::string, std::string>& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? "" : found->second;
}

}  // namespace

std::string lower_case(std::string text) {
  boost::to_lower(text, std::locale::classic());
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (end > 0) parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

void Request::read_target(std::string_view target) {
  if (!target.starts_with('/')) throw Refusal(400, "the address must start with /");
  const std::size_t mark = std::min(target.find('?'), target.size());
  path = split(target.substr(0, mark), '/');
  for (std::string& segment : path) segment = decoded(segment);
  for (std::string& pair : split(target.substr(std::min(mark + 1, target.size())), '&')) {
    std::ranges::replace(pair, '+', ' ');
    const std::size_t equals = std::min(pair.find('='), pair.size());
    query[decoded(pair.substr(0, equals))] = decoded(pair.substr(std::min(equals + 1, pair.size())));
  }
}

std::string Request::header(const std::string& name) const { return value_of(headers, name); }

std::string Request::text(const std::string& name) const { return value_of(query, name); }

std::optional<double> Request::number(const std::string& name) const {
  const std::string given = text(name);
  if (given.empty()) return std::nullopt;
  double value = NAN;
  const char* end = given.data() + given.size();
  if (std::from_chars(given.data(), end, value).ptr != end || !std::isfinite(value))
    throw Refusal(400, "'" + name + "' must be a number");
  return value;
}

std::vector<std::string> Request::list(const std::string& name) const { return split(text(name), ','); }

}  // namespace oreflow::web
