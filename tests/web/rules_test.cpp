// The rules that a server on loopback cannot show, or only after hours.
#include "support/files.hpp"
#include "web/logins.hpp"
#include "web/policy.hpp"

namespace oreflow::web {
namespace {

int status_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Refusal& refusal) {
    return refusal.status;
  }
  return 200;
}

TEST(Policy, OffLoopbackAnswersToItsOwnAddressAndNamesAlone) {
  const Policy policy{.on_loopback = false, .own_names = {"Mill-PC"}, .other_names = {"froth.example"}};
  const auto status = [&](const std::string& host, const std::string& own_address = "192.0.2.7") {
    return status_of([&] {
      policy.check({.method = "GET", .headers = {{"host", host}}, .own_address = own_address});
    });
  };
  for (const char* host : {"192.0.2.7:8080", "mill-pc", "FROTH.example:443"})
    EXPECT_EQ(status(host), 200) << host;
  EXPECT_EQ(status("[2001:db8::7]:8080", "2001:db8::7"), 200);
  EXPECT_EQ(status("192.0.2.7", "::ffff:192.0.2.7"), 200);
  for (const char* host :
       {"", "192.0.2.8", "froth.example.other.example", "mill-pc:80@other.example", "[mill-pc"})
    EXPECT_EQ(status(host), 403) << host;
}

TEST(Policy, ViewingNeedsALoginWhereverOthersCanComeIn) {
  EXPECT_FALSE(Policy{}.viewing_needs_login({}));
  EXPECT_TRUE(Policy{.on_loopback = false}.viewing_needs_login({.peer_address = "127.0.0.1"}));
  EXPECT_TRUE(Policy{.other_names = {"froth.example"}}.viewing_needs_login({}));
  EXPECT_TRUE(Policy{}.viewing_needs_login({.headers = {{"x-forwarded-for", "192.0.2.9"}}}));
}

TEST(Attempts, AreLimitedByAddressAndByNameAndAreForgotten) {
  Attempts attempts;
  for (int i = 0; i < Attempts::kMaxForAddress; ++i) attempts.failed("here", std::to_string(i), 0);
  for (int i = 0; i < Attempts::kMaxForName; ++i) attempts.failed(std::to_string(i), "olga", 0);
  EXPECT_FALSE(attempts.allow("here", "vic", 1));
  EXPECT_FALSE(attempts.allow("there", "olga", 1));
  EXPECT_TRUE(attempts.allow("there", "vic", 1));
  EXPECT_TRUE(attempts.allow("here", "olga", Attempts::kWindowS + 1));
}

TEST(Logins, AnOperatorOnlyViewsAfterAShiftAndAnIdleSessionEnds) {
  const testing::Scratch state;
  const UserFile file(state.path());
  file.change([](Users& users) { users["olga"] = {Role::plant_operator, hash_password("correct horse")}; });
  Logins logins(file);
  const std::string token = logins.log_in("olga", "correct horse", "here", 0);
  constexpr double kShiftS = Logins::kOperatorLifeS;
  EXPECT_EQ(logins.find(token, kShiftS - 1).value().role, Role::plant_operator);
  EXPECT_EQ(logins.find(token, kShiftS + 1).value().role, Role::viewer);
  EXPECT_TRUE(logins.find(token, kShiftS + Logins::kIdleLifeS));
  EXPECT_FALSE(logins.find(token, kShiftS + 2 * Logins::kIdleLifeS + 1));
}

TEST(Request, DecodesItsTargetSegmentBySegment) {
  Request request;
  request.read_target("/api/a%2Fb+c?x=1+2%2B3&flag&n=1e3");
  EXPECT_EQ(request.path, (std::vector<std::string>{"api", "a/b+c"}));
  EXPECT_EQ(request.text("x"), "1 2+3");
  EXPECT_EQ(request.number("n"), 1000);
  for (const char* target : {"/%", "/%4", "/%zz", "/%00", "api"})
    EXPECT_EQ(status_of([&] { Request().read_target(target); }), 400) << target;
}

}  // namespace
}  // namespace oreflow::web
