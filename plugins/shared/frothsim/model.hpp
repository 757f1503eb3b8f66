#pragma once

#include "frothsim/random.hpp"
#include "frothsim/scene.hpp"

namespace oreflow::frothsim {

/// An endless sheet of froth drifting under a camera. Froth is made just before it comes into view
/// and forgotten once it has left, so memory is bounded and nothing repeats.
class Model {
 public:
  Model(cv::Size size, double fps, const Froth& froth, Look look, std::uint64_t seed);

  /// Advances by one frame.
  void step();

  /// A copy of the present moment, which any thread may render.
  [[nodiscard]] Scene scene() const;

  /// Steers the drift from the next step on.
  void set_speed_px(float speed_px) { froth_.speed_px = speed_px; }

 private:
  /// A place in the packing. Its bubble bursts, small ones well up, and they coalesce until it is
  /// whole again: a cycle, which keeps the size distribution stationary.
  struct Seat {
    Bubble whole;
    std::vector<Bubble> pieces;  ///< empty while whole
    float pieces_due = 0;        ///< falls exponentially to 1
    float merge_rate_hz = 0;
  };
  using Cell = std::vector<Seat>;

  /// The bubbles of one band of sizes, in square cells. Coarser layers are packed first and reach
  /// further out, so the packing has no seams.
  struct Layer {
    float radius = 0;  ///< the largest
    double cell_px = 0;
    double margin_px = 0;
    cv::Rect window;  ///< in cells
    std::vector<Cell> cells;
  };

  void slide(Layer& layer);
  [[nodiscard]] std::vector<Bubble> bubbles_near(const cv::Rect2d& area) const;
  Cell pack(const Layer& layer, cv::Point cell);
  [[nodiscard]] float burst_rate_hz(const Bubble& bubble) const;
  void burst(Seat& seat);
  int heal(Seat& seat, float duration_s);
  [[nodiscard]] cv::Point2d in_frame(cv::Point2d place) const;
  [[nodiscard]] bool in_view(cv::Point2d place) const;

  cv::Size size_;
  double fps_;
  Froth froth_;
  Look look_;
  std::uint64_t seed_;
  Random random_;
  std::vector<Layer> layers_;
  std::uint64_t frame_ = 0;
  cv::Point2d travel_px_;
  cv::Point2d shift_px_;
  int bursts_ = 0;
  int merges_ = 0;
};

}  // namespace oreflow::frothsim
