#include "cli/command.hpp"

#include <algorithm>
#include <oreflow/errors.hpp>
#include <tuple>

#include "cli/given.hpp"

namespace oreflow::cli {
namespace {

std::vector<Command>& registered() {
  static std::vector<Command> all;
  return all;
}

}  // namespace

Registered::Registered(Command command) {
  const auto later = std::ranges::find_if(registered(), [&](const Command& other) {
    return std::tie(command.group, command.name) < std::tie(other.group, other.name);
  });
  registered().insert(later, std::move(command));
}

const std::vector<Command>& commands() { return registered(); }

const Command& find_command(const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw UsageError("unknown command '" + name + "'" + suggestion(name, names));
}

}  // namespace oreflow::cli
