#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

#include "cli/commands.hpp"
#include "web/users.hpp"

namespace oreflow::cli {
namespace {

// Never from the command line, which others on the machine can see.
std::string read_password() {
  std::string password;
  if (isatty(STDIN_FILENO) == 0) {
    std::getline(std::cin, password);
    if (password.ends_with('\r')) password.pop_back();
    return password;
  }
  const auto typed = [](const char* prompt) {
    const char* text = getpass(prompt);
    return std::string(text != nullptr ? text : "");
  };
  password = typed("Password: ");
  if (typed("Once more: ") != password) throw UsageError("the two passwords differ");
  return password;
}

void change_user(const web::UserFile& file, const std::string& action, const std::string& name,
                 std::optional<web::Role> role) {
  const auto check = [&](const web::Users& users) {
    if (action == "add" && users.contains(name))
      throw UsageError(
          fmt::format("'{0}' exists already: for a new password, run `oreflow user password {0}`", name));
    if (action != "add" && !users.contains(name))
      throw UsageError(fmt::format("there is no user '{}'", name));
  };
  web::check_user_name(name);
  check(file.read());
  const std::string hash = action == "add" || action == "password" ? web::hash_password(read_password()) : "";
  file.change([&](web::Users& users) {
    check(users);
    if (!hash.empty()) users[name].password_hash = hash;
    if (role) users[name].role = *role;
    if (action == "remove") users.erase(name);
  });
}

ExitStatus user_command(const Arguments& arguments, Console& console) {
  const std::vector<std::string>& words = arguments.names;
  const web::UserFile file(state_folder(arguments).root());
  if (words == std::vector<std::string>{"list"}) {
    for (const auto& [name, user] : file.read()) fmt::print("{} {}\n", name, name_of(user.role));
    return kDone;
  }
  const std::set<std::string> actions{"add", "password", "role", "remove"};
  if (words.size() != 2 || !actions.contains(words[0]))
    throw UsageError("say `list`, or `add`, `password`, `role` or `remove` and a name");
  const auto role = arguments.given.choice("role", {"viewer", "operator"});
  if (words[0] == "role" && !role) throw UsageError("give --role viewer or --role operator");
  try {
    change_user(file, words[0], words[1], role ? std::optional(static_cast<web::Role>(*role)) : std::nullopt);
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
  console.print("saved in " + file.path().string());
  return kDone;
}

const Registered kUser({.name = "user",
                        .operands = "ACTION [NAME]",
                        .help = "manage the control room's logins: add, password, role, remove, list",
                        .group = Group::plant,
                        .shared_options = "state",
                        .options = {{"role", "ROLE",
                                     "viewer (the default), or operator, who may change things"}},
                        .run = user_command});

}  // namespace
}  // namespace oreflow::cli
