#include <oreflow/node.hpp>

#include "wavelet_glcm.hpp"

namespace oreflow::textures {
namespace {

struct WaveletGlcm : Node {
  Param<int> scales{this, "scales", 3, {1, Frame::kMaxLevel}, "levels of the Haar wavelet transform"};
  Param<int> levels{this, "levels", 16, {2, 256}, "number of grey levels"};

  Column texture{this, "wavelet_glcm",
                 "by scale, then band (approximation; detail across, down, diagonal): energy, entropy, "
                 "inertia, correlation",
                 ColumnKind::vector};

  Record operator()(const Frame& frame) const { return {{texture, wavelet_glcm(frame, *scales, *levels)}}; }
};

OREFLOW_NODE(WaveletGlcm, "features.wavelet_glcm",
             "Co-occurrence texture of the wavelet bands at several scales");

}  // namespace
}  // namespace oreflow::textures
