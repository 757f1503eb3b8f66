#include <oreflow/bubbles.hpp>
#include <oreflow/node.hpp>

#include "imageio/png.hpp"
#include "output/output_file.hpp"
#include "picture_name.hpp"

namespace oreflow::sinks {
namespace {

cv::Mat uncut_labels(const Bubbles& bubbles) {
  if (bubbles.labels.size() == bubbles.frame.uncut_size()) return bubbles.labels;
  cv::Mat uncut = cv::Mat::zeros(bubbles.frame.uncut_size(), CV_16U);
  bubbles.labels.copyTo(uncut(cv::Rect(bubbles.frame.offset(), bubbles.labels.size())));
  return uncut;
}

struct Labels : Node {
  Param<std::string> path{this, "path", "", "folder for the pictures; empty turns the sink off", Scope::site};

  void prepare(Setup& setup) override {
    if (*path == "-") path.reject("name a folder: pictures cannot go to standard output");
    if (!path->empty()) setup.claim(*path, path);
    live_ = setup.has_trait(kLive);
  }

  void start() override {
    if (!path->empty()) folder_.emplace(*path, live_);
  }

  void operator()(const Bubbles& bubbles, Context& context) const {
    if (folder_)
      folder_->write(picture_name(context.sample, ".png"), imageio::encode_png(uncut_labels(bubbles)));
  }

 private:
  bool live_ = false;
  std::optional<output::OutputFolder> folder_;
};

OREFLOW_NODE(Labels, "sink.labels", "Writes each frame's bubbles as a 16-bit PNG, in which 0 is no bubble");

}  // namespace
}  // namespace oreflow::sinks
