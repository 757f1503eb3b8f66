#include "web/logins.hpp"

#include <sodium.h>

#include <array>

#include "web/message.hpp"

namespace oreflow::web {
namespace {

constexpr int kMaxWaitingToHash = 8;
constexpr std::size_t kMaxNameBytes = 100;
// Of no password. An unknown name takes as long to refuse as a wrong password.
constexpr const char* kDecoyHash =
    "$argon2id$v=19$m=65536,t=2,p=1$AAAAAAAAAAAAAAAAAAAAAA$AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";

std::string random_token() {
  if (sodium_init() < 0) throw std::runtime_error("libsodium cannot start");
  std::array<unsigned char, 32> bytes{};
  std::array<char, 2 * bytes.size() + 1> digits{};
  randombytes_buf(bytes.data(), bytes.size());
  return sodium_bin2hex(digits.data(), digits.size(), bytes.data(), bytes.size());
}

Refusal too_many() { return {429, "too many attempts to log in: try again in five minutes"}; }

const unsigned char* bytes_of(const std::string& text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

}  // namespace

Logins::Logins(UserFile file) : file_(std::move(file)), hashing_key_(random_token()) { users(); }

const Users& Logins::users() {
  std::error_code absent;
  const auto written_at = std::filesystem::last_write_time(file_.path(), absent);
  if (read_at_ != written_at) {
    users_ = file_.read();
    read_at_ = written_at;
  }
  return users_;
}

bool Logins::has_users() {
  const std::scoped_lock lock(mutex_);
  return !users().empty();
}

bool Logins::has_user(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return users().contains(name);
}

std::string Logins::key_of(const std::string& secret) const {
  std::array<unsigned char, crypto_generichash_BYTES> hash{};
  crypto_generichash(hash.data(), hash.size(), bytes_of(secret), secret.size(), bytes_of(hashing_key_),
                     hashing_key_.size());
  return {hash.begin(), hash.end()};
}

Logins::Session Logins::authenticate(const std::string& name, const std::string& password,
                                     const std::string& address, double now_s) {
  std::unique_lock lock(mutex_);
  if (waiting_to_hash_ >= kMaxWaitingToHash ||
      !attempts_.allow(address, name.substr(0, kMaxNameBytes), now_s))
    throw too_many();
  // Before the check, so that attempts made side by side count too.
  attempts_.failed(address, name.substr(0, kMaxNameBytes), now_s);
  const bool known = users().contains(name);
  const std::string hash = known ? users_.at(name).password_hash : kDecoyHash;
  ++waiting_to_hash_;
  lock.unlock();
  std::unique_lock hashing(hashing_);
  const bool fits = password_fits(password, hash);
  hashing.unlock();
  lock.lock();
  --waiting_to_hash_;
  if (!known || !fits) throw Refusal(401, "wrong name or password");
  attempts_.succeeded(address, name);
  return {name, hash, now_s, now_s};
}

void Logins::remember(const std::string& secret, const Session& session) {
  const std::scoped_lock lock(mutex_);
  std::size_t count = 0;
  auto least_used = sessions_.end();
  for (auto other = sessions_.begin(); other != sessions_.end(); ++other) {
    if (other->second.name != session.name) continue;
    if (count++ == 0 || other->second.seen_s < least_used->second.seen_s) least_used = other;
  }
  if (count >= kMaxSessionsForUser) sessions_.erase(least_used);
  sessions_.insert_or_assign(key_of(secret), session);
}

std::string Logins::log_in(const std::string& name, const std::string& password, const std::string& address,
                           double now_s) {
  std::string token = random_token();
  remember(token, authenticate(name, password, address, now_s));
  return token;
}

std::optional<Person> Logins::find(const std::string& token, double now_s) {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(key_of(token));
  if (found == sessions_.end()) return std::nullopt;
  Session& session = found->second;
  const auto user = users().find(session.name);
  if (user == users_.end() || user->second.password_hash != session.password_hash ||
      now_s - session.seen_s > kIdleLifeS) {
    sessions_.erase(found);
    return std::nullopt;
  }
  session.seen_s = now_s;
  return Person{session.name, now_s - session.since_s > kOperatorLifeS ? Role::viewer : user->second.role};
}

void Logins::log_out(const std::string& token) {
  const std::scoped_lock lock(mutex_);
  sessions_.erase(key_of(token));
}

Person Logins::check_basic(const std::string& credentials, const std::string& address, double now_s) {
  std::string plain(credentials.size(), '\0');
  std::size_t size = 0;
  const bool decoded =
      sodium_base642bin(reinterpret_cast<unsigned char*>(plain.data()), plain.size(), credentials.data(),
                        credentials.size(), nullptr, &size, nullptr, sodium_base64_VARIANT_ORIGINAL) == 0;
  plain.resize(decoded ? size : 0);
  const std::size_t colon = plain.find(':');
  if (colon == std::string::npos) throw Refusal(401, "wrong name or password");
  const std::string name = plain.substr(0, colon);

  // A password that was right is not hashed again for an hour, but it must not get a guesser past the limits.
  // No header can hold a line feed, so the secret cannot be offered as a token either.
  constexpr double kRememberedS = 3600;
  const std::string secret = plain + "\n" + std::to_string(static_cast<long>(now_s / kRememberedS));
  std::unique_lock lock(mutex_);
  if (!attempts_.allow(address, name, now_s)) throw too_many();
  lock.unlock();
  if (const auto person = find(secret, now_s)) return *person;
  remember(secret, authenticate(name, plain.substr(colon + 1), address, now_s));
  if (const auto person = find(secret, now_s)) return *person;
  throw Refusal(401, "wrong name or password");
}

}  // namespace oreflow::web
