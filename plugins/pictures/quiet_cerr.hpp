#pragma once

namespace oreflow::pictures {

// While it lives, what its own thread writes to std::cerr is dropped. OpenCV's decoders print their failures
// there, whatever its log level, and the sample already reports them.
class QuietCerr {
 public:
  QuietCerr();
  QuietCerr(const QuietCerr&) = delete;
  QuietCerr& operator=(const QuietCerr&) = delete;
  ~QuietCerr();
};

}  // namespace oreflow::pictures
