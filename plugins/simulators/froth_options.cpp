#include "froth_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <oreflow/errors.hpp>
#include <oreflow/setting.hpp>
#include <sstream>

namespace oreflow::simulators {
namespace {

using frothsim::Froth;
using frothsim::Look;

[[noreturn]] void refuse(const std::string& why) { throw std::invalid_argument("sim:froth: " + why); }

/// The options after "?". It remembers the names asked for, to tell which were not understood.
class Query {
 public:
  explicit Query(const std::string& uri) {
    const std::size_t mark = uri.find('?');
    std::istringstream options(mark == std::string::npos ? "" : uri.substr(mark + 1));
    for (std::string option; std::getline(options, option, '&');) {
      if (option.empty()) continue;
      const std::size_t equals = option.find('=');
      const std::string name = option.substr(0, equals);
      const std::string value = equals == std::string::npos ? "" : option.substr(equals + 1);
      if (!given_.emplace(name, value).second) refuse(fmt::format("'{}' is given twice", name));
    }
  }

  template <class T>
  std::optional<T> number(const std::string& name, T min, T max) {
    const std::string* text = find(name);
    if (text == nullptr) return std::nullopt;
    const T value = parsed<T>(name, *text);
    if (value < min || value > max)
      refuse(fmt::format("{}: {} is out of range (use {} to {})", name, *text, min, max));
    return value;
  }

  bool flag(const std::string& name) {
    const std::string* text = find(name);
    return text != nullptr && (text->empty() || parsed<bool>(name, *text));
  }

  /// Empty if not given.
  std::string choice(const std::string& name, const std::vector<std::string>& choices) {
    const std::string* text = find(name);
    if (text == nullptr) return "";
    if (std::ranges::count(choices, *text) == 0) {
      refuse(fmt::format("{}: unknown choice '{}'{}", name, *text, suggestion(*text, choices)));
    }
    return *text;
  }

  void refuse_unknown() const {
    for (const auto& option : given_) {
      if (std::ranges::count(known_, option.first) > 0) continue;
      refuse(fmt::format("unknown option '{}'{}", option.first, suggestion(option.first, known_)));
    }
  }

 private:
  template <class T>
  static T parsed(const std::string& name, const std::string& text) {
    T value{};
    try {
      read(Setting::scalar(text), value);
    } catch (const SettingError& error) {
      refuse(name + ": " + error.what());
    }
    return value;
  }

  const std::string* find(const std::string& name) {
    known_.push_back(name);
    const auto found = given_.find(name);
    return found == given_.end() ? nullptr : &found->second;
  }

  std::map<std::string, std::string> given_;
  std::vector<std::string> known_;
};

/// An option that fixes one number, whatever the state or site would make it.
template <class Owner>
struct Pin {
  const char* name;
  float Owner::*member;
  double min;
  double max;
};

constexpr std::array<Pin<Froth>, 9> kFrothPins{{{"size", &Froth::size_px, 8, 400},
                                                {"spread", &Froth::spread, 0.1, 1.2},
                                                {"loading", &Froth::loading, 0, 1},
                                                {"specks", &Froth::specks, 0, 5},
                                                {"bare", &Froth::bare, 0, 1},
                                                {"bursts", &Froth::burst_rate_hz, 0, 2},
                                                {"speed", &Froth::speed_px, 0, 200},
                                                {"direction", &Froth::direction_deg, -360, 360},
                                                {"shear", &Froth::shear, 0, 3}}};
constexpr std::array<Pin<Look>, 4> kLookPins{{{"blur", &Look::blur_px, 0.3, 12},
                                              {"shutter", &Look::shutter, 0, 1},
                                              {"noise", &Look::noise, 0, 0.2},
                                              {"hood", &Look::hood, 0, 2}}};

template <class Owner, std::size_t kCount>
auto read_pins(Query& query, const std::array<Pin<Owner>, kCount>& pins) {
  std::vector<std::pair<float Owner::*, float>> pinned;
  for (const Pin<Owner>& pin : pins) {
    if (const auto value = query.number(pin.name, pin.min, pin.max))
      pinned.emplace_back(pin.member, static_cast<float>(*value));
  }
  return pinned;
}

std::vector<frothsim::State> read_states(Query& query) {
  std::vector<frothsim::State> states(frothsim::states().begin(), frothsim::states().end());
  const auto narrow = [&](const std::string& option, std::string_view frothsim::State::*field) {
    std::vector<std::string> choices;
    for (const frothsim::State& state : states) {
      if (std::ranges::count(choices, state.*field) == 0) choices.emplace_back(state.*field);
    }
    const std::string chosen = query.choice(option, choices);
    if (chosen.empty()) return false;
    std::erase_if(states, [&](const frothsim::State& state) { return state.*field != chosen; });
    return true;
  };
  const bool by_family = narrow("states", &frothsim::State::family);
  if (narrow("state", &frothsim::State::name)) return {states.front()};
  if (!by_family) states.clear();
  return states;
}

}  // namespace

FrothOptions parse_froth_uri(const std::string& uri) {
  constexpr int kLongestSide = 4096;
  constexpr int kDefaultFrames = 300;
  Query query(uri);
  FrothOptions options;
  options.seed = query.number("seed", 0, INT32_MAX).value_or(options.seed);
  options.size.width = query.number("width", 1, kLongestSide).value_or(options.size.width);
  options.size.height = query.number("height", 1, kLongestSide).value_or(options.size.height);
  options.fps = query.number("fps", 0.1, 1000.0).value_or(options.fps);
  options.live = query.flag("live");
  const std::string look = query.choice("look", {"typical", "random", "wide"});
  options.wide_look = look == "wide";
  options.random_look = look == "random" || options.wide_look;
  options.states = read_states(query);
  options.vary = query.number("vary", 0.0, 3.0).value_or(options.states.empty() ? 0 : 1);
  options.clips =
      query.number("clips", 1, 1'000'000).value_or(std::max(1, static_cast<int>(options.states.size())));
  options.frames = query.number("frames", 1, 1'000'000'000);
  options.light = static_cast<float>(query.number("light", 0.0, 10.0).value_or(1));
  options.pinned_froth = read_pins(query, kFrothPins);
  options.pinned_look = read_pins(query, kLookPins);
  query.refuse_unknown();

  if (!options.frames && !options.live) options.frames = kDefaultFrames;
  if (!options.frames && options.clips > 1)
    refuse("a live clip never ends, so several clips or states need frames=N");
  return options;
}

}  // namespace oreflow::simulators
