#include <oreflow/frame.hpp>
#include <oreflow/node.hpp>

#include "glcm/glcm.hpp"

namespace oreflow::features {
namespace {

struct Glcm : Node {
  Param<int> levels{this, "levels", 16, {2, 256}, "number of grey levels"};
  Param<int> distance{this, "distance", 1, {1, 256}, "between the pixels of a pair, in pixels"};

  Column energy{this, "energy", "sum of p squared (angular second moment): high for a uniform picture"};
  Column entropy{this, "entropy", "sum of -p ln p: high for a disordered picture"};
  Column inertia{this, "inertia", "mean squared difference of a pair's levels (contrast)"};
  Column correlation{this, "correlation", "correlation of a pair's levels, -1 to 1"};

  Record operator()(const Frame& frame) const {
    const std::optional<Texture> texture = measure_texture(frame.gray(), frame.mask(), *levels, *distance);
    if (!texture) return {};
    return {{energy, texture->energy},
            {entropy, texture->entropy},
            {inertia, texture->inertia},
            {correlation, texture->correlation}};
  }
};

OREFLOW_NODE(Glcm, "features.glcm", "Texture from the grey-level co-occurrence matrix of four directions");

}  // namespace
}  // namespace oreflow::features
