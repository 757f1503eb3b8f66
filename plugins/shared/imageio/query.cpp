#include "imageio/query.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <oreflow/errors.hpp>

namespace oreflow::imageio {
namespace {

[[noreturn]] void refuse(const std::string& name, const std::string& cause) {
  throw std::invalid_argument("option '" + name + "' " + cause);
}

}  // namespace

std::vector<std::string_view> split_options(std::string_view text) {
  std::vector<std::string_view> options;
  while (!text.empty()) {
    const std::string_view option = text.substr(0, text.find('&'));
    text.remove_prefix(std::min(option.size() + 1, text.size()));
    if (!option.empty()) options.push_back(option);
  }
  return options;
}

Query::Query(std::string_view text, const std::vector<std::string>& known) {
  for (const std::string_view option : split_options(text)) {
    const std::string name(option.substr(0, option.find('=')));
    if (std::ranges::count(known, name) == 0) refuse(name, "is unknown" + suggestion(name, known));
    if (!given_.emplace(name, option.substr(std::min(name.size() + 1, option.size()))).second)
      refuse(name, "is given twice");
  }
}

std::optional<std::string> Query::text(const std::string& name) const {
  const auto found = given_.find(name);
  return found != given_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<double> Query::number(const std::string& name, Range range) const {
  const std::optional<std::string> given = text(name);
  if (!given) return std::nullopt;
  double value = NAN;
  const char* end = given->data() + given->size();
  if (std::from_chars(given->data(), end, value).ptr == end && value >= range.min && value <= range.max)
    return value;
  refuse(name,
         "must be a number from " + detail::number_text(range.min) + " to " + detail::number_text(range.max));
}

std::optional<int> Query::whole_number(const std::string& name, Range range) const {
  const std::optional<double> value = number(name, range);
  if (value && *value != std::floor(*value)) refuse(name, "must be a whole number");
  return value;
}

}  // namespace oreflow::imageio
