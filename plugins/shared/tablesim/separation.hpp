// The steady state of a shaking table. It is a fit to published readings, not a model of particles.
#pragma once

#include <array>

#include "assay/balance.hpp"
#include "frothsim/random.hpp"

namespace oreflow::tablesim {

using frothsim::mix;
using frothsim::Random;

struct Settings {
  double water_ml_s = 45;
  double slope_deg = 2.5;
  double stroke_mm = 18;
  double rate_per_min = 200;
};

// One of the four settings, and how far the table's drives go.
struct Drive {
  const char* name;
  const char* column;
  double Settings::*member;
  double min;
  double max;
};
inline constexpr std::array<Drive, 4> kDrives{{{"water", "water_ml_s", &Settings::water_ml_s, 10, 120},
                                               {"slope", "slope_deg", &Settings::slope_deg, 0, 6},
                                               {"stroke", "stroke_mm", &Settings::stroke_mm, 10, 28},
                                               {"rate", "rate_per_min", &Settings::rate_per_min, 120, 320}}};

// How the belt lies. Separation is best where `place` and `depth` are 0; their unit is that peak's width.
struct Bed {
  double place = 0;    // toward the concentrate side; water washes it back
  double depth = 0;    // how much gangue rides on the belt; slope thins it
  double heavies = 0;  // a feed rich in heavy minerals gives a broad belt, and separates no worse
};

// A feed is the bed that it gives at the default Settings.
using Feed = Bed;
Bed bed_of(const Settings& settings, const Feed& feed);
// The water and slope that give that place and depth, beside the other two settings.
Settings settings_for(const Bed& wanted, const Feed& feed, Settings others = {});

// As the standard camera sees it, in pixels of its picture.
struct BeltShape {
  double area_ratio;
  double angle_deg;
  double offset_px;
  double lean_deg = 0;  // of the middle line, to the right
};
BeltShape shape_of(const Bed& bed, const Settings& settings);
double efficiency_pct(const Bed& bed, const Settings& settings);
// Without the laboratory's error.
assay::Grades grades_of(const Bed& bed, const Settings& settings);
assay::Grades assayed(const assay::Grades& grades, Random& random);

struct Condition {
  Settings settings;
  Feed feed;
};
inline constexpr int kStarts = 6;
// A row of the paper's table 4, from 1, with the feed that gives the belt of its table 5.
Condition published_start(int row);
// One of those six feeds, varied.
Feed random_feed(Random& random);
// What an operator might try on that feed: from the best settings to poor ones.
Settings trial_settings(const Feed& feed, Random& random);
// Another ore, which wants water and slope nearer the middle of their ranges, or past it.
Feed changed(const Feed& feed);

}  // namespace oreflow::tablesim
