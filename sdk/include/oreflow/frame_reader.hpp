#pragma once

#include <functional>
#include <oreflow/bubbles.hpp>
#include <oreflow/service.hpp>
#include <oreflow/source.hpp>

namespace oreflow {

// A picture and, from a simulator, what is truly in it.
struct Shot {
  Frame frame;
  std::optional<Record> truth;
  std::optional<Bubbles> true_bubbles;
};

// Finishes a capture (decodes, converts, renders) on a worker, beside other such calls.
// An exception makes one bad sample.
using MakeShot = std::function<Shot(bool with_true_bubbles)>;

// One kind of input for `source.frames`, which looks for the service "frames." + the URI up to its
// "?" ("frames.sim:froth"), then "frames." + its scheme ("frames.rtsp").
class FrameReader : public Service {
 public:
  static constexpr const char* kInterface = "oreflow.frame_reader/1";

  struct Description {
    bool live = false;
    Columns truth_columns;
  };

  // While the graph is checked: reads the URI and opens nothing. Throws where the URI is wrong.
  virtual Description configure(const std::string& uri, Host& host) = 0;
  virtual SourceInfo open() = 0;
  // As Source::read. A live reader paces itself.
  virtual std::optional<Capture<MakeShot>> read(const std::stop_token& stop) = 0;
};

}  // namespace oreflow
