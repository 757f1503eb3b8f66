#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace oreflow::cli {

struct Arguments;
class Console;

enum ExitStatus : int { kDone = 0, kFailed = 1, kWrongUsage = 2 };
enum class Group : std::uint8_t { measuring, plant, writing, machines };

struct Option {
  const char* name;
  const char* value;  // null for a switch
  const char* help;
};

struct Command {
  std::string name;
  std::string operands;
  std::string help;  // empty for one that only the program itself calls
  Group group = Group::measuring;
  std::string shared_options;  // names from the list in arguments.cpp, between spaces
  std::vector<Option> options;
  bool passes_words = false;  // all of them, unread, as Arguments::names
  ExitStatus (*run)(const Arguments&, Console&) = nullptr;
};

// A constant of this type, in the command's own file, adds it to the program.
struct Registered {
  explicit Registered(Command command);
};

// By group, then by name.
const std::vector<Command>& commands();
// Throws UsageError.
const Command& find_command(const std::string& name);

}  // namespace oreflow::cli
