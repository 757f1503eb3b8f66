// What people know of a line's past: stretches marked with a state, and assays.
#include <fmt/chrono.h>

#include <oreflow/waiting.hpp>

#include "web/period.hpp"
#include "web/route.hpp"

namespace oreflow::web {
namespace {

using history::History;
using history::Period;

constexpr double kDayS = 86400;
constexpr std::size_t kMaxListed = 5000;

json encoded(const history::Label& label) {
  return {{"id", label.id},
          {"state", label.state},
          {"from_s", label.period.from_s},
          {"to_s", label.period.to_s},
          {"who", label.who}};
}

json encoded(const history::Assay& assay) {
  return {{"id", assay.id},
          {"name", assay.name},
          {"value", assay.value},
          {"from_s", assay.period.from_s},
          {"to_s", assay.period.to_s},
          {"who", assay.who}};
}

template <class Mark>
json latest(const std::vector<Mark>& marks) {
  json all = json::array();
  for (std::size_t i = marks.size() - std::min(marks.size(), kMaxListed); i < marks.size(); ++i)
    all.push_back(encoded(marks[i]));
  return all;
}

std::string words_for(Period period) {
  const auto utc = [](double time_s) { return fmt::gmtime(static_cast<std::time_t>(time_s)); };
  return fmt::format("{:%F %T} to {:%F %T} UTC", utc(period.from_s), utc(period.to_s));
}

Period period_in(const json& body) {
  const double to_s = number_in(body, "to_s");
  const Period period{body.contains("from_s") ? number_in(body, "from_s") : to_s, to_s};
  if (period.from_s < 0 || period.from_s > period.to_s)
    throw Refusal(400, "the period ends before it starts");
  if (period.to_s > wall_time_s() + kDayS) throw Refusal(400, "the period lies in the future");
  return period;
}

Response marks(const Call& call) {
  const Period period = period_of(call, 30 * kDayS);
  const std::shared_ptr<History> history = call.history();
  return json_response(
      {{"labels", latest(history->labels(period))}, {"assays", latest(history->assays(period))}});
}

Response add_label(const Call& call) {
  const json body = call.body();
  history::Label label{0, period_in(body), text_in(body, "state"), call.person->name};
  if (label.period.from_s == label.period.to_s)
    throw Refusal(400, "a marked stretch needs a start and an end");
  History history(call.folder());
  for (const history::Label& other : history.labels(label.period))
    if (other.state != label.state && other.period.from_s < label.period.to_s &&
        other.period.to_s > label.period.from_s)
      throw Refusal(
          409, fmt::format("a part of that stretch is marked as '{}': remove that mark first", other.state));
  label.id = history.save(label);
  call.audit("label", fmt::format("marked {} as {}", words_for(label.period), label.state),
             {{"label", encoded(label)}});
  return json_response(encoded(label));
}

Response add_assay(const Call& call) {
  const json body = call.body();
  history::Assay assay{0, text_in(body, "name"), number_in(body, "value"), period_in(body),
                       call.person->name};
  assay.id = History(call.folder()).save(assay);
  call.audit("assay", fmt::format("entered {} {} for {}", assay.name, assay.value, words_for(assay.period)),
             {{"assay", encoded(assay)}});
  return json_response(encoded(assay));
}

// The audit log keeps what it was.
template <class Mark>
Response remove(const Call& call, const std::string& kind, std::vector<Mark> (History::*list)(Period),
                bool (History::*erase)(std::int64_t)) {
  History history(call.folder());
  const double id = number_in(call.body(), "id");
  const std::vector<Mark> all = (history.*list)({});
  const auto mark = std::ranges::find(all, id, &Mark::id);
  if (mark == all.end() || !(history.*erase)(mark->id)) throw Refusal(404, "there is no such " + kind);
  call.audit("remove_" + kind, fmt::format("removed the {} of {}", kind, words_for(mark->period)),
             {{kind, encoded(*mark)}});
  return json_response(json::object());
}

Response remove_label(const Call& call) {
  return remove(call, "label", &History::labels, &History::remove_label);
}

Response remove_assay(const Call& call) {
  return remove(call, "assay", &History::assays, &History::remove_assay);
}

const Routes kRoutes{{"GET", "api/lines/{line}/marks", Access::viewer, marks},
                     {"POST", "api/lines/{line}/labels", Access::plant_operator, add_label},
                     {"POST", "api/lines/{line}/labels/remove", Access::plant_operator, remove_label},
                     {"POST", "api/lines/{line}/assays", Access::plant_operator, add_assay},
                     {"POST", "api/lines/{line}/assays/remove", Access::plant_operator, remove_assay}};

}  // namespace
}  // namespace oreflow::web
