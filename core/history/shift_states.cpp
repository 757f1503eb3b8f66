// How long a line was in each state, and what that looked like.
#include <fmt/core.h>

#include <algorithm>

#include "base64.hpp"
#include "history/shift_sections.hpp"

namespace oreflow::history {
namespace {

constexpr std::size_t kLongestName = 80;
// The commonest state is the palest, so that what is unusual stands out.
constexpr std::array kGreys{"#dde1e5", "#8f99a3", "#3a444e", "#b6bec6", "#65707b", "#11161a"};
constexpr const char* kRareStates = "#7d93ad";
constexpr const char* kNothing = "#fff";

struct Share {
  std::string text;
  double seconds;
  const char* colour;
};

// A bar along the period, and below it the table that is its key.
std::string shares_figure(const Shift& shift, const std::string& name, std::vector<Share> shares,
                          const char* rest, const std::function<std::string(const Summary&)>& state_in) {
  const auto colour_of = [&](const Summary& point) {
    const auto share = std::ranges::find(shares, state_in(point), &Share::text);
    return share != shares.end() ? share->colour : kNothing;
  };
  const auto across = [&](double time_s) { return 1000 * (time_s - shift.period.from_s) / shift.length_s(); };
  std::string bars;
  for (auto point = shift.trend.begin(); point != shift.trend.end();) {
    const std::string_view colour = colour_of(*point);
    const double left = across(point->period.from_s);
    point = std::find_if(point, shift.trend.end(),
                         [&](const Summary& next) { return colour_of(next) != colour; });
    bars += fmt::format(R"(<path d="M{:.1f} 0H{:.1f}V1H{:.1f}z" fill="{}"/>)", left,
                        across(std::prev(point)->period.to_s), left, colour);
  }
  double rest_s = shift.length_s();
  for (const Share& share : shares) rest_s -= share.seconds;
  if (rest_s >= 1) shares.push_back({rest, rest_s, kNothing});
  Rows rows;
  rows.reserve(shares.size());
  for (const Share& share : shares)
    rows.push_back({fmt::format(R"(<span class="swatch" style="background:{}"></span>{})", share.colour,
                                html::shortened(share.text, kLongestName)),
                    duration(share.seconds), html::percent(std::min(1.0, share.seconds / shift.length_s()))});
  return fmt::format(
      R"(<figure><svg class="strip" viewBox="0 0 1000 1" preserveAspectRatio="none" role="img" )"
      R"(aria-label="{} over time">{}</svg><div class="ends">{}{}</div>{}</figure>)",
      html::escaped(name), bars, shift.time(shift.period.from_s), shift.time(shift.period.to_s),
      html::table({html::escaped(name), "time", "of the period"}, rows));
}

std::string quality_figure(const Shift& shift) {
  constexpr std::array kColours{kGreys[0], "#e6b566", "#d55e00"};
  std::vector<Share> shares;
  for (std::size_t i = 0; i < kColours.size(); ++i)
    if (shift.whole.samples[i] > 0)
      shares.push_back({std::string(name_of(static_cast<Quality>(i))), shift.whole.seconds[i], kColours[i]});
  return shares_figure(shift, "quality", std::move(shares), "no samples", [](const Summary& point) {
    if (point.sample_count() == 0) return std::string();
    const auto longest = std::ranges::max_element(point.seconds) - point.seconds.begin();
    return std::string(
        name_of(point.seconds[longest] > 0 ? static_cast<Quality>(longest) : point.verdict.quality));
  });
}

// A column of file names or free text is no state.
std::vector<std::size_t> state_columns(const Shift& shift) {
  constexpr std::size_t kMostStates = 32;
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < shift.columns.size(); ++i)
    if (const std::size_t count = shift.whole.columns[i].seconds_in.size(); count > 0 && count <= kMostStates)
      found.push_back(i);
  return found;
}

std::string state_figure(const Shift& shift, std::size_t column) {
  std::vector<Share> shares;
  for (const auto& [text, seconds] : shift.whole.columns[column].seconds_in)
    shares.push_back({text, seconds, kRareStates});
  std::ranges::stable_sort(shares, std::greater(), &Share::seconds);
  for (std::size_t i = 0; i < std::min(shares.size(), kGreys.size()); ++i) shares[i].colour = kGreys[i];
  return shares_figure(shift, shift.columns[column].name, std::move(shares), "unknown",
                       [&](const Summary& point) {
                         const std::string* text = point.columns[column].mean.text();
                         return text != nullptr ? *text : "";
                       });
}

// The middles of so many equal parts.
std::vector<double> spread(const std::vector<double>& times, std::size_t most) {
  std::vector<double> chosen(std::min(most, times.size()));
  for (std::size_t i = 0; i < chosen.size(); ++i)
    chosen[i] = times[(2 * i + 1) * times.size() / (2 * chosen.size())];
  return chosen;
}

}  // namespace

std::string states_section(const Shift& shift) {
  if (shift.whole.sample_count() == 0) return "";
  std::string figures = quality_figure(shift);
  for (const std::size_t column : state_columns(shift)) figures += state_figure(shift, column);
  return html::section("Time in each state", "The bars show what held longest at each time.",
                       "<div class=\"charts\">" + figures + "</div>");
}

std::string pictures_section(const Shift& shift) {
  constexpr std::size_t kMostLookedAt = 200;
  constexpr std::size_t kPerRow = 4;
  const std::vector<std::size_t> columns = state_columns(shift);
  std::map<std::string, std::vector<double>> times_by_state;
  for (const double time_s : spread(shift.history.picture_times(shift.period), kMostLookedAt)) {
    std::string state;
    // Further back where the column is a window's, or only roll-ups are left.
    for (const double reach_s : {0.001, 5.0, 60.0}) {
      if (columns.empty() || !state.empty()) break;
      const Summary then =
          shift.history.summary({time_s - reach_s, time_s + reach_s}, {shift.columns[columns[0]].name});
      if (const std::string* text = then.columns[0].mean.text()) state = *text;
    }
    times_by_state[state].push_back(time_s);
  }
  std::string figures;
  for (const auto& [state, times] : times_by_state) {
    for (const double time_s : spread(times, std::max<std::size_t>(1, kPerRow / times_by_state.size()))) {
      if (const auto picture = shift.history.picture_near(time_s))
        figures += fmt::format(R"(<figure><img alt="" src="data:image/jpeg;base64,{}">)"
                               "<figcaption><b>{}</b> {}</figcaption></figure>\n",
                               core::base64(picture->jpeg), html::shortened(state, kLongestName),
                               shift.time(time_s));
    }
  }
  return html::section("Typical pictures", "",
                       figures.empty() ? "" : "<div class=\"gallery\">" + figures + "</div>");
}

}  // namespace oreflow::history
