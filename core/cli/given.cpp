#include "cli/given.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <oreflow/errors.hpp>
#include <oreflow/setting.hpp>

#include "duration.hpp"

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
  try {
    return core::read_duration_s(text(name));
  } catch (const std::invalid_argument& error) {
    throw UsageError(fmt::format("--{}: {}", name, error.what()));
  }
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
