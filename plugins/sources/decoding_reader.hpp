#pragma once

#include <oreflow/frame_reader.hpp>

namespace oreflow::sources {

// A reader of what may be video, where one frame is predicted from another.
class DecodingReader : public FrameReader {
 public:
  // Whether the last capture may be predicted from a damaged frame.
  virtual bool follows_damage() const = 0;
  // After the last `read`. Its captures stay usable.
  virtual void close() {}
};

}  // namespace oreflow::sources
