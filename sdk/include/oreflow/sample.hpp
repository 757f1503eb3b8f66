#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace oreflow {

enum class Quality : std::uint8_t { good, uncertain, bad };
std::string_view name_of(Quality quality);

// How far a value can be trusted. It passes along edges, and can only get worse on the way.
struct Verdict {
  Quality quality = Quality::good;
  std::string reason;  // each cause once, joined by "; "

  void lower(Quality to, std::string_view why);
  void inherit(const Verdict& other) {
    if (other.quality != Quality::good) lower(other.quality, other.reason);
  }
};

enum class Origin : std::uint8_t { replayed, live, late, simulated };
std::string_view name_of(Origin origin);

// What a source knows about a sample.
struct Stamp {
  std::optional<double> time_s;  // capture time; empty where unknown
  bool wall_clock = false;       // time_s counts from the Unix epoch, not from a recording's start
  std::string source;            // the file's path below the input folder, or the video or camera
  std::string file_stem;         // a relative path without extension, for files made from it
  Origin origin = Origin::replayed;
  bool starts_clip = false;  // it does not follow on from the sample before
};

struct Sample : Stamp {
  std::uint64_t sequence = 0;  // from 0, without gaps
  std::uint64_t clip = 0;
};

}  // namespace oreflow
