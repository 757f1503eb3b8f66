#pragma once

#include <optional>
#include <string>

#include "tablesim/separation.hpp"

namespace oreflow::table_simulator {

inline constexpr int kDefaultWidth = 320;

// What a `sim:table?...` URI asks for.
struct Options {
  int seed = 1;
  int width = kDefaultWidth;
  bool random_site = false;
  double light = 1;
  std::optional<int> start;
  std::array<std::optional<double>, tablesim::kDrives.size()> pinned;

  std::optional<int> trials;
  double empty = 0;  // the share of trials without feed

  bool asks_for_run = false;
  std::optional<int> frames;  // empty for an endless run
  double fps = 0.5;
  bool live = false;
  double drift = 1;
  std::optional<double> change_s;

  tablesim::Settings with_pinned(tablesim::Settings settings) const;
};

// Throws std::invalid_argument, naming the option and the cause.
Options parse_uri(const std::string& uri);

}  // namespace oreflow::table_simulator
