#include "appearance_node.hpp"
#include "local_patterns.hpp"

namespace oreflow::appearance {
namespace {

struct LocalPatternsNode : TextureNode {
  Param<double> threshold{
      this, "threshold", 0.05, {0, 1}, "least difference of log grey that counts: 0.05 is about 5%"};

  Column brighter{this, "brighter_patterns",
                  "ten a scale: share of pixels with an arc of 0 to 8 brighter neighbours, then all others",
                  ColumnKind::vector};
  Column darker{this, "darker_patterns", "the same for darker neighbours", ColumnKind::vector};

  Record operator()(const Frame& frame) const {
    const auto patterns = at_each_scale(frame, [&](const Shading& shading) {
      return count_patterns(shading, static_cast<float>(*threshold));
    });
    const auto by_scale = [&](PatternShares LocalPatterns::*side) {
      std::vector<double> shares;
      for (const auto& scale : patterns)
        for (int pattern = 0; pattern < kPatterns; ++pattern)
          shares.push_back(scale ? ((*scale).*side)[pattern] : NAN);
      return vector_cell(std::move(shares));
    };
    return {{brighter, by_scale(&LocalPatterns::brighter)}, {darker, by_scale(&LocalPatterns::darker)}};
  }
};

OREFLOW_NODE(LocalPatternsNode, "features.local_patterns",
             "Local ternary patterns at several scales, whatever the strength of the light");

}  // namespace
}  // namespace oreflow::appearance
