#include "web/users.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sodium.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "learning/files.hpp"

namespace oreflow::web {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxNameBytes = 64;
constexpr std::size_t kMinPasswordBytes = 8;
constexpr std::size_t kMaxPasswordBytes = 256;

class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    flock(descriptor_, LOCK_EX);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

 private:
  int descriptor_;
};

void start_sodium() {
  if (sodium_init() < 0) throw std::runtime_error("libsodium cannot start");
}

}  // namespace

std::string name_of(Role role) { return role == Role::plant_operator ? "operator" : "viewer"; }

Users UserFile::read() const {
  Users users;
  if (!fs::exists(path_)) return users;
  try {
    const auto file = nlohmann::json::parse(core::read_bytes(path_));
    if (file.at("format") != kFormat)
      throw std::runtime_error(fmt::format("{} is not in format {}", path_.string(), kFormat));
    for (const auto& entry : file.at("users").items()) {
      const bool operates = entry.value().at("role") == name_of(Role::plant_operator);
      users[entry.key()] = {operates ? Role::plant_operator : Role::viewer,
                            entry.value().at("password_hash")};
    }
  } catch (const nlohmann::json::exception&) {
    throw std::runtime_error(path_.string() + " is damaged: remove it, and add the users again");
  }
  return users;
}

void UserFile::change(const std::function<void(Users&)>& edit) const {
  fs::create_directories(path_.parent_path());
  fs::permissions(path_.parent_path(), fs::perms::owner_all);
  const FolderLock lock(path_.parent_path());
  Users users = read();
  edit(users);
  nlohmann::json file{{"format", kFormat}, {"users", nlohmann::json::object()}};
  for (const auto& [name, user] : users)
    file["users"][name] = {{"role", name_of(user.role)}, {"password_hash", user.password_hash}};
  core::replace_file(path_, file.dump(2) + "\n");
  fs::permissions(path_, fs::perms::owner_read | fs::perms::owner_write);
}

void check_user_name(const std::string& name) {
  const auto allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("._-@").find(letter) != std::string_view::npos;
  };
  if (name.empty() || name.size() > kMaxNameBytes || !std::ranges::all_of(name, allowed))
    throw std::invalid_argument(
        fmt::format("a user's name has 1 to {} of A-Z, a-z, 0-9 and . _ - @", kMaxNameBytes));
}

std::string hash_password(const std::string& password) {
  if (password.size() < kMinPasswordBytes || password.size() > kMaxPasswordBytes)
    throw std::invalid_argument(
        fmt::format("a password has {} to {} characters", kMinPasswordBytes, kMaxPasswordBytes));
  start_sodium();
  std::array<char, crypto_pwhash_STRBYTES> hash{};
  if (crypto_pwhash_str(hash.data(), password.data(), password.size(), crypto_pwhash_OPSLIMIT_INTERACTIVE,
                        crypto_pwhash_MEMLIMIT_INTERACTIVE) != 0)
    throw std::runtime_error("there is not enough memory to hash the password");
  return hash.data();
}

bool password_fits(const std::string& password, const std::string& hash) {
  start_sodium();
  return password.size() <= kMaxPasswordBytes &&
         crypto_pwhash_str_verify(hash.c_str(), password.data(), password.size()) == 0;
}

}  // namespace oreflow::web
