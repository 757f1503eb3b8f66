#pragma once

#include <oreflow/frame.hpp>
#include <oreflow/host.hpp>

#include "clip_writer.hpp"

namespace oreflow::clips {

// Decides which frames go into which clip, by their capture times.
class ClipChooser {
 public:
  struct Options {
    double every_s;
    int frames;
    double before_s;
    double after_s;
    double alarm_fps;
    std::size_t most_bytes;  // of the frames that are held in case of an alarm
  };

  ClipChooser(const Options& options, ClipWriter::Keep keep) : options_(options), keep_(std::move(keep)) {}

  // A periodic clip begins only with a `sound` frame.
  void add(const Frame& frame, double time_s, bool sound);
  void add(const Alarm& alarm);
  // The next frame does not follow on from the last.
  void cut() { frames_wanted_ = 0; }

 private:
  void add_to_periodic(const Frame& frame, double time_s, bool sound);
  void add_to_recent(const Frame& frame, double time_s);

  Options options_;
  ClipWriter::Keep keep_;
  std::uint64_t clips_ = 0;
  std::optional<double> time_s_;  // of the last frame

  ClipName periodic_;
  std::optional<double> period_;
  int frames_wanted_ = 0;

  std::deque<Picture> recent_;
  std::optional<double> recent_slot_;
  std::optional<ClipName> alarm_;
  double alarm_began_s_ = 0;
  double alarm_ends_s_ = 0;
};

}  // namespace oreflow::clips
