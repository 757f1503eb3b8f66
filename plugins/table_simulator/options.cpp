#include "options.hpp"

#include <algorithm>
#include <oreflow/errors.hpp>

#include "imageio/query.hpp"

namespace oreflow::table_simulator {
namespace {

using tablesim::kDrives;

// The second choice is the default's opposite.
bool chooses(const imageio::Query& query, const std::string& name, const std::vector<std::string>& choices) {
  const std::string given = query.text(name).value_or(choices[0]);
  if (std::ranges::count(choices, given) == 0)
    throw std::invalid_argument("option '" + name + "' cannot be '" + given + "'" +
                                suggestion(given, choices));
  return given != choices[0];
}

}  // namespace

tablesim::Settings Options::with_pinned(tablesim::Settings settings) const {
  for (std::size_t i = 0; i < kDrives.size(); ++i)
    if (const std::optional<double>& value = pinned[i]) settings.*kDrives[i].member = *value;
  return settings;
}

Options parse_uri(const std::string& uri) {
  constexpr int kDefaultFrames = 600;
  const std::vector<std::string> of_a_run{"frames", "fps", "live", "drift", "change"};
  std::vector<std::string> known{"seed", "width", "look", "light", "start", "trials", "empty"};
  known.insert(known.end(), of_a_run.begin(), of_a_run.end());
  for (const tablesim::Drive& drive : kDrives) known.emplace_back(drive.name);
  const std::size_t mark = uri.find('?');
  const imageio::Query query(mark == std::string::npos ? "" : uri.substr(mark + 1), known);

  Options options;
  options.seed = query.whole_number("seed", {0, INT32_MAX}).value_or(options.seed);
  options.width = query.whole_number("width", {64, 2048}).value_or(options.width);
  options.random_site = chooses(query, "look", {"typical", "random"});
  options.light = query.number("light", {0, 10}).value_or(options.light);
  options.start = query.whole_number("start", {1, tablesim::kStarts});
  for (std::size_t i = 0; i < kDrives.size(); ++i)
    options.pinned[i] = query.number(kDrives[i].name, {kDrives[i].min, kDrives[i].max});
  options.trials = query.whole_number("trials", {1, 1e6});
  options.empty = query.number("empty", {0, 1}).value_or(options.empty);
  options.live = chooses(query, "live", {"false", "true", ""});
  options.frames = query.whole_number("frames", {1, 1e9});
  if (!options.frames && !options.live) options.frames = kDefaultFrames;
  options.fps = query.number("fps", {0.01, 1000}).value_or(options.live ? 5 : options.fps);
  options.drift = query.number("drift", {0, 10}).value_or(options.drift);
  options.change_s = query.number("change", {0, 1e9});

  for (const std::string& name : of_a_run) {
    if (!query.text(name)) continue;
    if (options.trials) throw std::invalid_argument("option '" + name + "' is for a run, and not for trials");
    options.asks_for_run = true;
  }
  return options;
}

}  // namespace oreflow::table_simulator
