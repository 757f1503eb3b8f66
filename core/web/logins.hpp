#pragma once

#include <mutex>
#include <optional>

#include "web/attempts.hpp"
#include "web/users.hpp"

namespace oreflow::web {

struct Person {
  std::string name;
  Role role = Role::viewer;
};

// Who is logged in. Changes to the user file hold at once. Thread-safe.
class Logins {
 public:
  static constexpr double kOperatorLifeS = 12 * 3600;    // a shift; after it, the session can only view
  static constexpr double kIdleLifeS = 7 * 24 * 3600.0;  // a wall screen in use never has to log in again
  static constexpr std::size_t kMaxSessionsForUser = 64;

  explicit Logins(UserFile file);

  bool has_users();
  bool has_user(const std::string& name);
  // A new session's token. Throws Refusal: 401 for a wrong name or password, 429 past the limits.
  std::string log_in(const std::string& name, const std::string& password, const std::string& address,
                     double now_s);
  std::optional<Person> find(const std::string& token, double now_s);
  void log_out(const std::string& token);
  // For programs that send "name:password" in base 64 with every request. Throws as log_in does.
  Person check_basic(const std::string& credentials, const std::string& address, double now_s);

 private:
  struct Session {
    std::string name;
    std::string password_hash;  // a new password ends the session
    double since_s;
    double seen_s;
  };

  Session authenticate(const std::string& name, const std::string& password, const std::string& address,
                       double now_s);
  void remember(const std::string& secret, const Session& session);
  std::string key_of(const std::string& secret) const;
  const Users& users();

  UserFile file_;
  const std::string hashing_key_;
  std::mutex mutex_;
  std::optional<std::filesystem::file_time_type> read_at_;
  Users users_;
  Attempts attempts_;
  std::map<std::string, Session> sessions_;  // by a keyed hash, so that a look-up's time gives nothing away
  int waiting_to_hash_ = 0;
  std::mutex hashing_;  // a hash takes 64 MiB and a core
};

}  // namespace oreflow::web
