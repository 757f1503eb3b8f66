#include <oreflow/frame.hpp>
#include <oreflow/node.hpp>

struct Glare : oreflow::Node {
  oreflow::Param<int> level{this, "level", 250, {1, 255}, "grey level that counts as glare"};
  oreflow::Column share{this, "burnt_share", "fraction of pixels at or above the level"};

  // const: the node keeps no state, so frames pass through it in parallel
  oreflow::Record operator()(const oreflow::Frame& frame) const {
    cv::Mat burnt = frame.gray() >= *level;
    if (!frame.mask().empty()) burnt &= frame.mask();
    return {{share, cv::countNonZero(burnt) / frame.area()}};
  }
};
OREFLOW_NODE(Glare, "myplugin.glare", "How much of the picture is burnt out");
