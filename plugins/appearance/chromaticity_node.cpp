#include "appearance_node.hpp"
#include "chromaticity.hpp"

namespace oreflow::appearance {
namespace {

struct ChromaticityNode : AppearanceNode {
  Param<int> bands{
      this, "bands", 4, {1, 16}, "equal shares of the pixels below the highlights, by grey level"};

  Column redness{this, "redness", "(R - G) / (R + G + B) of each band, darkest first", ColumnKind::vector};
  Column blueness{this, "blueness", "(B - G) / (R + G + B), the mean of the bands"};

  Record operator()(const Frame& frame) const {
    const Chromaticity colour = measure_chromaticity(frame, *bands, *highlights);
    return {{redness, vector_cell(colour.redness)}, {blueness, colour.blueness}};
  }
};

OREFLOW_NODE(ChromaticityNode, "features.chromaticity",
             "Colour of the shadows and mid-tones, whatever the strength of the light");

}  // namespace
}  // namespace oreflow::appearance
