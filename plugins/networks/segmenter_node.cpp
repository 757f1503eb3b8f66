#include <fmt/core.h>

#include <oreflow/errors.hpp>
#include <oreflow/installation.hpp>

#include "network_node.hpp"
#include "segmenter.hpp"

namespace oreflow::networks {
namespace {

class Neural : public Node {
 public:
  void prepare(Setup& /*setup*/) override {
    const std::string path = path_->empty() ? shipped_file("models/bubbles.onnx") : *path_;
    try {
      segmenter_ = host().shared<Segmenter>(sharing_key("segmenter", path),
                                            [&] { return std::make_shared<Segmenter>(path); });
    } catch (...) {
      path_.reject(fmt::format("cannot use {}: {}", path, current_error()));
    }
    digest_.settle(path, segmenter_->digest());
  }

  Bubbles operator()(const Frame& frame) const { return segmenter_->segment(frame, *views_); }

 private:
  Param<std::string> path_{this, "path", "",
                           "an ONNX segmenter from `oreflow-tools`; empty for the shipped one", Scope::site};
  Param<std::optional<int>> views_{this, "views", std::nullopt, Range{1, Segmenter::kMaxViews},
                                   "average this many enlarged and mirrored views, for finer outlines; by "
                                   "default as many as cost one of 800×600"};
  DigestParam digest_{this};
  std::shared_ptr<const Segmenter> segmenter_;
};

OREFLOW_NODE(Neural, "segment.neural",
             "Finds bubbles with a small neural network, in place of segment.watershed");

}  // namespace
}  // namespace oreflow::networks
