#include <fmt/core.h>

#include <opencv2/imgproc.hpp>
#include <oreflow/errors.hpp>
#include <oreflow/installation.hpp>
#include <oreflow/node.hpp>
#include <oreflow/zones.hpp>

#include "network_node.hpp"

namespace oreflow::networks {
namespace {

// The scores are enlarged before the best is taken, which places an edge finer than their cells.
cv::Mat best_zones(const Tensor& scores, cv::Size size) {
  const int rows = static_cast<int>(scores.dimensions[2]);
  const cv::Mat planes = cv::Mat(scores.values).reshape(1, Zones::kCount * rows);
  const auto lead_of = [&](Zones::Zone zone) {
    cv::Mat lead = planes.rowRange(zone * rows, (zone + 1) * rows) - planes.rowRange(0, rows);
    cv::resize(lead, lead, size, 0, 0, cv::INTER_LINEAR);
    return lead;
  };
  const cv::Mat water = lead_of(Zones::kWater);
  const cv::Mat belt = lead_of(Zones::kBelt);
  cv::Mat labels = (water > 0) & Zones::kWater;
  return labels.setTo(Zones::kBelt, (belt > 0) & (belt > water));
}

class DeepLab : public Node {
 public:
  void prepare(Setup& /*setup*/) override {
    const std::string path = path_->empty() ? shipped_file("models/belt.onnx") : *path_;
    try {
      // In bfloat16, the features would differ between a plant's machines.
      network_ = host().shared<Network>(sharing_key("zones", path),
                                        [&] { return std::make_shared<Network>(path, Precision::float32); });
      const Dimensions& shape = network_->outputs()[0];
      if (shape.size() != 4 || shape[0] != 1 || shape[1] != Zones::kCount || shape[2] < 1 || shape[3] < 1)
        throw std::runtime_error(
            fmt::format("its first output has the wrong shape, {}: expected 1x3xHxW", text_of(shape)));
    } catch (...) {
      path_.reject(fmt::format("cannot use {}: {}", path, current_error()));
    }
    digest_.settle(path, network_->digest());
  }

  Zones operator()(const Frame& frame) const {
    cv::Mat labels = cv::Mat::zeros(frame.size(), CV_8U);
    const cv::Rect view = network_->preprocessing().view(frame.size());
    best_zones(network_->run(frame)[0], view.size()).copyTo(labels(view));
    if (!frame.mask().empty()) labels.setTo(Zones::kOffDeck, frame.mask() == 0);
    return {labels};
  }

 private:
  Param<std::string> path_{this, "path", "",
                           "an ONNX model from `oreflow-tools train-deeplab`; empty for the shipped one",
                           Scope::site};
  DigestParam digest_{this};
  std::shared_ptr<const Network> network_;
};

OREFLOW_NODE(
    DeepLab, "segment.belt_deeplab",
    "A shaking table's ore belt and clear water, by DeepLab V3+. The shipped model knows only the simulator");

}  // namespace
}  // namespace oreflow::networks
