#pragma once

#include "web/port_watch.hpp"

namespace oreflow::web {

// One choice of frame, layers and size. It is drawn and encoded once for all who look at it, and the more
// pictures a process makes, the more seldom it makes each.
class LivePicture {
 public:
  static constexpr std::size_t kMaxLayers = 8;
  static constexpr double kShareOfCores = 0.025;  // for all pictures together

  struct Choice {
    std::string frame;                // a port; by default that of the first layer, or else the source
    std::vector<std::string> layers;  // ports that draw themselves
    bool small = false;
  };
  struct Encoded {
    std::vector<std::uint8_t> jpeg;
    double steady_s = 0;  // when the line gave it
    int width_px = 0;     // of the frame, of which the JPEG may be a reduction
    int height_px = 0;
    std::vector<std::string> layers;  // without those of a frame that was cut or scaled in another way
  };

  // Throws for a port that the line lacks, or that cannot be drawn.
  LivePicture(core::Line& line, const Choice& choice);
  ~LivePicture();

  // Null until the line has given a frame.
  std::shared_ptr<const Encoded> latest(double patience_s);
  // Until a newer one is worth asking for.
  double pause_s() const;
  std::uint64_t encoded_count() const { return encoded_count_; }

 private:
  Encoded encode(const PortWatch::Seen& seen) const;

  const core::Graph& graph_;
  Choice choice_;
  std::vector<core::Port> ports_;  // the frame, then each layer and the frame that it was made from
  PortWatch watch_;
  std::mutex encoding_;
  std::shared_ptr<const Encoded> encoded_;
  std::atomic<double> due_s_{0};
  std::atomic<std::uint64_t> encoded_count_{0};
};

}  // namespace oreflow::web
