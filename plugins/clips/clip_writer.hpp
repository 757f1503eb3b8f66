#pragma once

#include <functional>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <thread>

#include "clip_store.hpp"

namespace oreflow::clips {

struct Picture {
  cv::Mat bgr;
  double time_s;

  std::size_t bytes() const { return bgr.total() * bgr.elemSize(); }
};

// Keeps pictures on a thread of its own, behind a queue of bounded size.
class ClipWriter {
 public:
  using Keep = std::function<void(const ClipName&, const Picture&)>;

  struct Status {
    std::uint64_t lost = 0;
    std::string trouble;  // empty again once the queue has been written out
  };

  // Where the queue is full, a `patient` writer waits, and any other loses the picture.
  ClipWriter(Keep keep, std::size_t most_bytes, bool patient);
  ClipWriter(const ClipWriter&) = delete;
  ClipWriter& operator=(const ClipWriter&) = delete;
  ~ClipWriter() { finish(); }

  void add(const ClipName& name, const Picture& picture);
  Status status() const;
  // Unless it is patient, it gives a slow disk two seconds and counts the rest as lost.
  void finish();

 private:
  struct Queue;

  std::shared_ptr<Queue> queue_;
  std::size_t most_bytes_;
  bool patient_;
  std::thread thread_;
};

}  // namespace oreflow::clips
