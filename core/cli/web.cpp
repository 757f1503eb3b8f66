#include "cli/web.hpp"

#include <charconv>

#include "cli/commands.hpp"
#include "web/control_room.hpp"
#include "web/policy.hpp"

namespace oreflow::cli {
namespace {

web::Listener::Options listening(const Given& given) {
  const std::string address = given.text("web");
  const std::size_t colon = address.rfind(':');
  const std::string digits = address.substr(colon + 1);
  const bool names_host = colon != std::string::npos && colon > 0;
  web::Listener::Options options{names_host ? web::host_of(address) : "127.0.0.1", -1, given.text("web-cert"),
                                 given.text("web-key")};
  const char* end = digits.data() + digits.size();
  if (options.host.empty() || std::from_chars(digits.data(), end, options.port).ptr != end ||
      options.port < 0 || options.port > UINT16_MAX)
    throw UsageError("--web takes HOST:PORT, such as 127.0.0.1:8080");
  if (options.certificate.empty() != options.key.empty())
    throw UsageError("--web-cert and --web-key go together");
  return options;
}

struct Served {
  Served(const web::ControlRoom::Options& options, core::Desk& desk, Console& console)
      : installation(console), room(options, desk, installation.registry, console.log()) {}

  Installation installation;
  web::ControlRoom room;
};

}  // namespace

std::vector<Option> web_options() {
  return {{"web", "HOST:PORT", "serves the control room, such as at 127.0.0.1:8080"},
          {"web-cert", "FILE", "its PEM certificate, for TLS"},
          {"web-key", "FILE", "that certificate's key"},
          {"web-name", "NAME", "a further host name by which browsers reach it; viewing then needs a login"}};
}

std::shared_ptr<void> serve_web(const Arguments& arguments, core::Desk& desk, Console& console) {
  const Given& given = arguments.given;
  for (const Option& option : web_options())
    if (given.has(option.name) && !given.has("web"))
      throw UsageError(std::string("--") + option.name + " goes with --web");
  if (!given.has("web")) return nullptr;

  web::ControlRoom::Options options{listening(given), given.all("web-name")};
  for (std::string& name : options.other_names) name = web::host_of(name);
  if (std::ranges::count(options.other_names, "") > 0)
    throw UsageError("--web-name takes a host's name, such as froth.plant.example");
  auto served = std::make_shared<Served>(options, desk, console);
  console.log()(LogLevel::info, "the control room is at " + served->room.url());
  return served;
}

}  // namespace oreflow::cli
