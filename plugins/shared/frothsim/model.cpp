#include "frothsim/model.hpp"

#include <algorithm>

#include "frothsim/packing.hpp"

namespace oreflow::frothsim {
namespace {

constexpr float kLayerRatio = 1.5F;
constexpr float kHealingS = 1.6F;
constexpr double kSwayPx = 4;
constexpr double kTicksPerS = 25;  // sway and surge go by frames, as speed does

/// The size of the finest froth that keeps a frame's bubbles countable in 16 bits.
float finest_countable_px(cv::Size size) { return std::sqrt(static_cast<float>(size.area()) / 3e4F); }

/// The share of the surface in bubbles below a diameter: two log-normals, the bulk and the fines.
float share_below(float diameter_px, const Froth& froth, const Locality& locality) {
  const auto log_normal = [&](float median_px, float sigma) {
    return std::erfc(std::log(median_px / diameter_px) / (sigma * std::numbers::sqrt2_v<float>)) / 2;
  };
  const float fines = std::min(0.9F, froth.fines * std::exp(-locality.log_size));
  const float fine_px = std::min(froth.size_px, 2.7F * froth.finest_px * std::exp(0.5F * locality.log_size));
  return (1 - fines) * log_normal(froth.size_px * std::exp(locality.log_size), froth.spread) +
         fines * log_normal(fine_px, 0.45F);
}

cv::Rect cells_over(const cv::Rect2d& area, double margin_px, double cell_px) {
  const auto cell = [&](double px) { return static_cast<int>(std::floor(px / cell_px)); };
  return {cv::Point(cell(area.x - margin_px), cell(area.y - margin_px)),
          cv::Point(cell(area.br().x + margin_px) + 1, cell(area.br().y + margin_px) + 1)};
}

std::size_t index_in(const cv::Rect& window, cv::Point cell) {
  return static_cast<std::size_t>(cell.y - window.y) * window.width + (cell.x - window.x);
}

}  // namespace

Model::Model(cv::Size size, double fps, const Froth& froth, Look look, std::uint64_t seed)
    : size_(size), fps_(fps), froth_(froth), look_(std::move(look)), seed_(seed), random_(seed) {
  froth_.finest_px = std::max(froth_.finest_px, finest_countable_px(size));
  const float largest_px = std::min(froth.size_px * std::exp(2 * froth.spread + froth.patchiness / 2),
                                    std::max(330.F, 1.8F * froth.size_px));
  float radius = froth_.finest_px / 2 * std::sqrt(kLayerRatio);
  double margin_px = kSwayPx * froth.shear;
  do {
    margin_px += 2.2 * radius;
    layers_.push_back({radius, 8.0 * radius, margin_px, {}, {}});
    radius *= kLayerRatio;
  } while (2 * radius < largest_px * std::sqrt(kLayerRatio));
  std::ranges::reverse(layers_);
  for (Layer& layer : layers_) slide(layer);
}

void Model::step() {
  constexpr int kProbes = 8;
  std::vector<cv::Point2d> probes;
  shift_px_ = {};
  for (int row = 0; row < kProbes; ++row) {
    for (int column = 0; column < kProbes; ++column) {
      const cv::Point2d pixel(size_.width * (column + 0.5), size_.height * (row + 0.5));
      probes.push_back(pixel / kProbes - travel_px_);
      shift_px_ -= in_frame(probes.back());
    }
  }
  const double time = static_cast<double>(++frame_) / kTicksPerS;
  const double speed_px = froth_.speed_px * (1 + 0.06 * froth_.shear * value_noise(seed_, time, 0));
  const double heading =
      froth_.direction_deg * std::numbers::pi / 180 + 0.04 * froth_.shear * value_noise(seed_, time, 9);
  travel_px_ += cv::Point2d(std::cos(heading), std::sin(heading)) * speed_px;
  for (const cv::Point2d& probe : probes) shift_px_ += in_frame(probe);
  shift_px_ /= kProbes * kProbes;

  const auto duration_s = static_cast<float>(1 / fps_);
  bursts_ = merges_ = 0;
  for (Layer& layer : layers_) {
    slide(layer);
    for (Cell& cell : layer.cells) {
      for (Seat& seat : cell) {
        if (!seat.pieces.empty()) {
          merges_ += heal(seat, duration_s);
        } else if (random_.chance(burst_rate_hz(seat.whole) * duration_s)) {
          burst(seat);
          bursts_ += in_view(seat.whole.centre) ? 1 : 0;
        }
      }
    }
  }
}

Scene Model::scene() const {
  Scene scene{size_, froth_, look_, {}, travel_px_, shift_px_, bursts_, merges_, mix(~seed_, frame_)};
  const auto show = [&](Bubble bubble) {
    bubble.centre = in_frame(bubble.centre);
    const double reach = 2.0 * bubble.radius * bubble.stretch;
    if (cv::Rect2d(-reach, -reach, size_.width + 2 * reach, size_.height + 2 * reach)
            .contains(bubble.centre)) {
      scene.bubbles.push_back(bubble);
    }
  };
  for (const Layer& layer : layers_) {
    for (const Cell& cell : layer.cells) {
      for (const Seat& seat : cell) {
        if (seat.pieces.empty()) show(seat.whole);
        std::ranges::for_each(seat.pieces, show);
      }
    }
  }
  return scene;
}

void Model::slide(Layer& layer) {
  const cv::Rect window = cells_over({-travel_px_, cv::Size2d(size_)}, layer.margin_px, layer.cell_px);
  if (window == layer.window) return;
  std::vector<Cell> cells(window.area());
  std::vector<cv::Point> fresh;
  for (int y = window.y; y < window.br().y; ++y) {
    for (int x = window.x; x < window.br().x; ++x) {
      if (layer.window.contains({x, y})) {
        cells[index_in(window, {x, y})] = std::move(layer.cells[index_in(layer.window, {x, y})]);
      } else {
        fresh.emplace_back(x, y);
      }
    }
  }
  layer.window = window;
  layer.cells = std::move(cells);
  for (const cv::Point cell : fresh) layer.cells[index_in(window, cell)] = pack(layer, cell);
}

std::vector<Bubble> Model::bubbles_near(const cv::Rect2d& area) const {
  std::vector<Bubble> near;
  for (const Layer& layer : layers_) {
    const cv::Rect cells = cells_over(area, 3.0 * layer.radius, layer.cell_px) & layer.window;
    for (int y = cells.y; y < cells.br().y; ++y) {
      for (int x = cells.x; x < cells.br().x; ++x) {
        for (const Seat& seat : layer.cells[index_in(layer.window, {x, y})]) {
          const cv::Point2d centre = seat.whole.centre;
          const cv::Point2d nearest(std::clamp(centre.x, area.x, area.br().x),
                                    std::clamp(centre.y, area.y, area.br().y));
          if (cv::norm(centre - nearest) < seat.whole.radius * seat.whole.stretch) {
            near.push_back(seat.whole);
          }
        }
      }
    }
  }
  return near;
}

Model::Cell Model::pack(const Layer& layer, cv::Point cell) {
  // Darts per cell: enough to fill it at the finest size. Other layers throw a share of them.
  constexpr int kDarts = 130;
  constexpr float kBubblesToCover = 30;
  const bool finest = &layer == &layers_.back();
  const cv::Point2d corner = cv::Point2d(cell) * layer.cell_px;
  const cv::Point2d pad(2.0 * layer.radius, 2.0 * layer.radius);
  const cv::Point2d side(layer.cell_px, layer.cell_px);
  std::vector<Bubble> others = bubbles_near({corner - pad, corner + side + pad});
  const auto covers = [&](cv::Point2d place) {
    return std::ranges::any_of(others, [&](const Bubble& other) {
      const cv::Point2f apart = place - other.centre;
      const float inner = other.radius / other.stretch;
      return apart.dot(apart) < inner * inner;
    });
  };

  // Small cells lie within one patch of froth, and need only one look at it.
  const bool uniform = layer.cell_px < 20 + 0.6 * froth_.size_px;
  Locality locality = locality_at(corner + side / 2, froth_, seed_);
  const auto darts_due = [&] {
    if (finest) return kDarts * (1 - froth_.gaps);
    // Of the area that larger bubbles have left, this layer's share. Many darts miss in a crowd.
    const float left = share_below(2 * layer.radius, froth_, locality) + 1e-6F;
    const float share = 1 - share_below(2 * layer.radius / kLayerRatio, froth_, locality) / left;
    return std::min<float>(kDarts, kBubblesToCover * share * (1 + 3 * share * (1 - froth_.gaps)));
  };
  const int darts = uniform ? random_.count(darts_due()) : kDarts;

  Cell seats;
  for (int dart = 0; dart < darts; ++dart) {
    Bubble bubble;
    bubble.centre = corner + cv::Point2d{random_.uniform(), random_.uniform()} * layer.cell_px;
    if (covers(bubble.centre) || is_bare(bubble.centre, froth_, seed_)) continue;
    if (!uniform) {
      locality = locality_at(bubble.centre, froth_, seed_);
      if (!random_.chance(darts_due() / kDarts)) continue;
    }
    bubble.radius = layer.radius * random_.uniform(1 / kLayerRatio, 1);
    dress(bubble, locality, froth_, random_);
    if (!settle(bubble, others, froth_.squeeze)) continue;
    others.push_back(bubble);
    Seat& seat = seats.emplace_back(Seat{bubble, {}});
    // New froth arrives at a random point of its cycle, as old froth would be.
    const float healing_per_life = burst_rate_hz(bubble) * kHealingS;
    if (random_.chance(healing_per_life / (1 + healing_per_life))) {
      burst(seat);
      heal(seat, random_.uniform(0, kHealingS));
    }
  }
  return seats;
}

float Model::burst_rate_hz(const Bubble& bubble) const {
  if (bubble.radius < 1.2F * froth_.finest_px) return 0;
  return froth_.burst_rate_hz * 2 * bubble.radius / froth_.size_px;
}

void Model::burst(Seat& seat) {
  seat.pieces = refill(seat.whole, froth_, random_);
  seat.pieces_due = static_cast<float>(seat.pieces.size());
  seat.merge_rate_hz = std::log(seat.pieces_due) / kHealingS;
  seat.whole.seed = random_.bits();
}

int Model::heal(Seat& seat, float duration_s) {
  int merges_in_view = 0;
  seat.pieces_due *= std::exp(-seat.merge_rate_hz * duration_s);
  while (seat.pieces.size() > 1 && static_cast<float>(seat.pieces.size() - 1) >= seat.pieces_due) {
    merges_in_view += in_view(coalesce(seat.pieces, seat.whole.radius, random_)) ? 1 : 0;
  }
  if (seat.pieces.size() == 1) seat.pieces = std::vector<Bubble>();
  return merges_in_view;
}

// Shear is a bounded sway. One that accumulated would in time tear the packing apart.
cv::Point2d Model::in_frame(cv::Point2d place) const {
  const cv::Point2d pixel = place + travel_px_;
  const double time = static_cast<double>(frame_) / kTicksPerS;
  const auto phase = static_cast<double>(seed_ % 628) / 100;
  const cv::Point2d sway(std::sin(0.0071 * pixel.y + 0.0023 * pixel.x + 0.9 * time + phase),
                         std::sin(0.0083 * pixel.x - 0.0019 * pixel.y - 1.3 * time + 2 * phase));
  return pixel + sway * (kSwayPx * froth_.shear);
}

bool Model::in_view(cv::Point2d place) const {
  return cv::Rect2d({}, cv::Size2d(size_)).contains(in_frame(place));
}

}  // namespace oreflow::frothsim
