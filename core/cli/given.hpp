#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace oreflow::cli {

// Ends the program with status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The options on a command line, by their names without dashes. Each reader throws for a wrong value.
struct Given {
  std::map<std::string, std::vector<std::string>> values;

  bool has(const std::string& name) const { return values.contains(name); }
  std::vector<std::string> all(const std::string& name) const;
  // Empty where the option is absent.
  std::string text(const std::string& name) const;
  std::optional<int> count(const std::string& name, int least, int most) const;
  std::optional<double> seconds(const std::string& name) const;
  // The position of the word among the choices.
  std::optional<std::size_t> choice(const std::string& name, const std::vector<std::string>& choices) const;
};

}  // namespace oreflow::cli
