#pragma once

#include <array>
#include <cstdint>
#include <opencv2/core/types.hpp>
#include <vector>

namespace oreflow::frothsim {

/// What the process does to the froth.
struct Froth {
  float size_px = 75;       ///< about half the surface lies in bubbles wider than this
  float spread = 0.62F;     ///< deviation of log diameter, by area
  float finest_px = 9;      ///< diameter of the bubbles that fill the last gaps
  float fines = 0.22F;      ///< rough share of the surface in fine froth, besides
  float patchiness = 0.9F;  ///< how far log size wanders from place to place
  float squeeze = 0.55F;    ///< 0: round bubbles that touch; 1: polygons
  float bulge = -0.15F;     ///< 0: straight walls; above, small bubbles dent large ones; below, they hide

  float elongation = 0.14F;     ///< deviation of log stretch
  float alignment = 0.04F;      ///< log stretch that all bubbles share
  float alignment_rad = 1.2F;   ///< and its direction
  float loading = 0.8F;         ///< 0: clear film; 1: coated with mineral
  float specks = 1;             ///< density of tiny bubbles riding on large ones
  float bare = 0;               ///< 0: froth everywhere; 1: pulp alone
  float burst_rate_hz = 0.04F;  ///< for one bubble of size_px; larger ones burst sooner
  float speed_px = 6;           ///< per frame
  float direction_deg = 90;     ///< 0 is to the right, 90 down
  float shear = 1;              ///< 0: the froth moves as one rigid sheet, at a steady speed
  float gaps = 0;               ///< share of the finest bubbles that are missing, so that pulp shows
  float flooding = 0.3F;        ///< how far bubbles spread over the pulp past their outlines; above 0
};

/// A lamp, placed by where its highlight lies on a bubble of radius 1.
struct Lamp {
  float x = 0;
  float y = 0;
  float power = 1;
  float stretch = 1;  ///< above 1 for a tube
  float angle_rad = 0;
};

using Bgr = std::array<float, 3>;

/// What the site does to the picture: ore, lamps, lens and sensor. Brightness 1 is white.
struct Look {
  std::vector<Lamp> lamps{{0.03F, 0.05F, 1, 1.1F, 1.4F}};
  float parallax = 0.16F;                  ///< how far highlights lean toward the middle of the frame
  float coat = 0.28F;                      ///< brightness of a coated film away from highlights
  float film = 0.19F;                      ///< and of a clear one
  float pulp = 0.3F;                       ///< and of the gaps
  float rim_shade = 0.12F;                 ///< darkening toward a dome's rim; negative brightens
  cv::Point2f side_light{-0.07F, -0.04F};  ///< diffuse light that favours one side of a dome
  float sheen = 1.4F;                      ///< the coat's broad highlight
  float sheen_width = 0.47F;               ///< in radii
  float glint = 3;                         ///< the film's mirror image of a lamp
  float glint_width = 0.08F;               ///< in radii
  float grain = 0.05F;                     ///< roughness of the coat
  float wrinkle = 0.05F;                   ///< unevenness of the domes
  float windows = 0.7F;                    ///< contrast of the holes in the coat
  float lamella = 0.36F;                   ///< brightness of the line where two bubbles meet
  float crease = 0.15F;                    ///< darkness of the groove around it
  float wall_px = 1.2F;                    ///< half the width of that line
  float shadow = 0.55F;                    ///< cast by large bubbles on small neighbours
  cv::Point2f shadow_side{0.7F, 0.35F};
  float fine_glow = 0.15F;  ///< how much brighter fine froth is
  float mush = 0.2F;        ///< and how much less orderly
  float relief = 0.22F;     ///< light and shade of the froth's hills and hollows

  float light = 1;
  float vignette = 0.22F;  ///< light lost in the corners
  cv::Point2f light_slope{-0.1F, 0.02F};
  float haze = 0;  ///< veiling light, which lowers contrast
  Bgr dark_tint{1.02F, 1.02F, 0.98F};
  Bgr bright_tint{0.98F, 0.97F, 1.07F};
  Bgr cast_slope{0.005F, 0.015F, -0.02F};  ///< change of colour from the middle to the right edge
  float white = 1;                         ///< the level at which highlights burn out
  float blur_px = 0.75F;
  float defocus_px = 1.1F;  ///< further blur, at one side of the frame
  float defocus_rad = 4;
  float shutter = 0.25F;   ///< share of the time between frames that the shutter is open
  float fringe_px = 0.2F;  ///< misregistration of red and blue
  float noise = 0.007F;
  float hood = 0;        ///< diameter of a round hood's opening over the frame's width; 0: no hood
  float groove = 0.06F;  ///< how the groove along a wall widens with the bubble, in radii
};

/// An ellipse, bent and tapered along its axis, before its neighbours press on it.
struct Bubble {
  cv::Point2d centre;
  float radius = 1;
  float stretch = 1;  ///< semi-axes are radius * stretch and radius / stretch
  cv::Point2f axis{1, 0};
  float bend = 0;
  float taper = 0;
  cv::Point2f tilt;
  float height = 0;  ///< of the froth here, -1 to 1
  float loading = 1;
  std::uint64_t seed = 0;
};

/// One moment: all that the renderer needs, in the frame's pixels.
struct Scene {
  cv::Size size;
  Froth froth;
  Look look;
  std::vector<Bubble> bubbles;
  cv::Point2d travel_px;  ///< since the clip began
  cv::Point2d shift_px;   ///< since the previous frame, averaged over the view
  int bursts = 0;         ///< in view, since the previous frame
  int merges = 0;
  std::uint64_t noise_seed = 0;
};

}  // namespace oreflow::frothsim
