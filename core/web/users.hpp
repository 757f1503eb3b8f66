#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>

namespace oreflow::web {

enum class Role : std::uint8_t { viewer, plant_operator };
std::string name_of(Role role);

struct User {
  Role role = Role::viewer;
  std::string password_hash;  // Argon2id, with its salt and costs
};
using Users = std::map<std::string, User>;

// The logins of one state folder, in a folder that only its owner can open.
class UserFile {
 public:
  static constexpr int kFormat = 1;

  explicit UserFile(const std::filesystem::path& state_root) : path_(state_root / "logins" / "users.json") {}

  const std::filesystem::path& path() const { return path_; }
  // None where there is no file. Throws where it cannot be read.
  Users read() const;
  // Atomic, and one at a time among all processes.
  void change(const std::function<void(Users&)>& edit) const;

 private:
  std::filesystem::path path_;
};

// Both throw std::invalid_argument with the rule that is broken.
void check_user_name(const std::string& name);
std::string hash_password(const std::string& password);
bool password_fits(const std::string& password, const std::string& hash);

}  // namespace oreflow::web
