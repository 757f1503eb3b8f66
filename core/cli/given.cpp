#include "cli/given.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <oreflow/errors.hpp>
#include <oreflow/setting.hpp>

namespace oreflow::cli {

std::vector<std::string> Given::all(const std::string& name) const {
  return has(name) ? values.at(name) : std::vector<std::string>();
}

std::string Given::text(const std::string& name) const {
  const std::vector<std::string> texts = all(name);
  if (texts.empty()) return "";
  if (texts.size() > 1) throw UsageError(fmt::format("--{} is given twice", name));
  if (texts[0].empty()) throw UsageError(fmt::format("--{} is empty", name));
  return texts[0];
}

std::optional<int> Given::count(const std::string& name, int least, int most) const {
  if (!has(name)) return std::nullopt;
  int number = 0;
  read(Setting::scalar(text(name), {"--" + name}), number);
  if (number < least || number > most)
    throw UsageError(fmt::format("--{} must be from {} to {}", name, least, most));
  return number;
}

std::optional<double> Given::seconds(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const std::map<std::string, double> units{{"", 1},     {"s", 1},    {"m", 60},
                                            {"min", 60}, {"h", 3600}, {"d", 86400}};
  const std::string written = text(name);
  const std::size_t digits = std::min(written.find_first_not_of("0123456789."), written.size());
  if (digits == 0 || !units.contains(written.substr(digits)))
    throw UsageError(fmt::format("--{} takes a duration, such as 90s, 15min or 2h", name));
  double number = 0;
  read(Setting::scalar(written.substr(0, digits), {"--" + name}), number);
  return number * units.at(written.substr(digits));
}

std::optional<std::size_t> Given::choice(const std::string& name,
                                         const std::vector<std::string>& choices) const {
  if (!has(name)) return std::nullopt;
  const std::size_t position = std::ranges::find(choices, text(name)) - choices.begin();
  if (position == choices.size())
    throw UsageError(fmt::format("--{}: unknown '{}'{}", name, text(name), suggestion(text(name), choices)));
  return position;
}

}  // namespace oreflow::cli
