#pragma once

#include <span>

#include "frothsim/random.hpp"
#include "frothsim/scene.hpp"

namespace oreflow::frothsim {

/// How the froth at one place differs from its average. Smooth, and fixed to the moving froth.
struct Locality {
  float log_size = 0;
  float loading = 0;
  float height = 0;
  cv::Point2f tilt;
  cv::Point2f drag;  ///< shared log stretch, as a vector at twice its angle
};

Locality locality_at(cv::Point2d place, const Froth& froth, std::uint64_t seed);

/// Whether the pulp lies open here.
bool is_bare(cv::Point2d place, const Froth& froth, std::uint64_t seed);

/// Gives a bubble whose centre and radius are set its shape and coat.
void dress(Bubble& bubble, const Locality& locality, const Froth& froth, Random& random);

/// From a bubble's centre to its outline, in the direction of a unit vector.
float radius_toward(const Bubble& bubble, cv::Point2f direction);

/// Moves a bubble by about its radius at most, until it fits among the others. False if it can't.
bool settle(Bubble& bubble, std::span<const Bubble> others, float squeeze);

/// The small bubbles that well up where one has burst.
std::vector<Bubble> refill(const Bubble& burst, const Froth& froth, Random& random);

/// Joins one bubble with its nearest neighbour, keeping their area. Returns where.
cv::Point2d coalesce(std::vector<Bubble>& bubbles, float largest_radius, Random& random);

}  // namespace oreflow::frothsim
