#include "web/period.hpp"

#include <oreflow/errors.hpp>
#include <oreflow/waiting.hpp>

#include "history/typed_period.hpp"

namespace oreflow::web {
namespace {

// A + that was not escaped arrives as a space: "2026-03-04T06:00 01:00".
std::string with_offsets_sign(std::string text) {
  const std::size_t space = text.rfind(' ');
  if (space != std::string::npos && text.find(':') < space &&
      std::isdigit(static_cast<unsigned char>(text[space + 1])) != 0 &&
      text.find_first_not_of("0123456789:", space + 1) == std::string::npos)
    text[space] = '+';
  return text;
}

history::Period period_in_seconds(const Request& request, double default_length_s) {
  const double to_s = request.number("to_s").value_or(wall_time_s());
  const double from_s =
      request.number("from_s").value_or(to_s - request.number("last_s").value_or(default_length_s));
  if (from_s >= to_s || from_s < history::Period().from_s || to_s > history::Period().to_s)
    throw Refusal(400, "a period must end after it starts, and be given in seconds from 1970");
  return {from_s, to_s};
}

}  // namespace

history::Period period_of(const Call& call, double default_length_s, std::vector<std::string> other_keys) {
  const Request& request = call.request;
  other_keys.insert(other_keys.end(), {"from", "to", "last", "from_s", "to_s", "last_s", "time_zone"});
  for (const auto& [key, value] : request.query)
    // Browsers' libraries add _ to get past caches.
    if (key != "_" && std::ranges::count(other_keys, key) == 0)
      throw Refusal(400, "this address does not take '" + key + "'" + suggestion(key, other_keys));

  const history::TypedPeriod typed{with_offsets_sign(request.text("from")),
                                   with_offsets_sign(request.text("to")), request.text("last")};
  if ((typed.from + typed.to + typed.last).empty()) return period_in_seconds(request, default_length_s);
  if (request.number("from_s") || request.number("to_s") || request.number("last_s"))
    throw Refusal(400, "give the period as from, to and last, or as from_s, to_s and last_s, not as both");
  return history::read_period(typed, default_length_s,
                              history::LocalTime(request.text("time_zone"), call.room.registry),
                              wall_time_s());
}

}  // namespace oreflow::web
