#pragma once

#include <oreflow/divisible.hpp>

#include "decoding_reader.hpp"
#include "imageio/services.hpp"
#include "listing.hpp"
#include "still_loader.hpp"
#include "timezone/time_zone.hpp"

namespace oreflow::sources {

// Reads a picture, a video, or a folder of them.
class PathReader : public DecodingReader {
 public:
  struct Options {
    std::optional<double> fps;
    std::optional<int> bit_depth;
    TimeZone zone;
  };

  explicit PathReader(const Options& options) : options_(options) {}

  Description configure(const std::string& uri, Host& host) override;
  SourceInfo open() override;
  std::optional<Capture<MakeShot>> read(const std::stop_token& stop) override;
  bool follows_damage() const override { return follows_damage_; }

  // As those of Divisible.
  const std::string& input_path() const { return input_; }
  std::vector<Divisible::Part> parts();
  Divisible::Part read_only(const std::string& input, const std::string& name);

  // After the end: begins again, with the same files.
  void rewind() {
    clip_ = 0;
    rewound_ = true;
  }

 private:
  std::optional<std::uint64_t> count_frames() const;
  bool names_tell_time(const Clip& clip) const;
  std::optional<Capture<MakeShot>> read_still(const Clip& clip);
  std::optional<Capture<MakeShot>> read_video(const Clip& clip);
  std::optional<imageio::VideoFrame> next_video_frame(const Clip& clip);
  Stamp stamp(const Clip& clip, const Clip::File& file) const;

  Options options_;
  std::string input_;
  Host* host_ = nullptr;
  std::optional<StillLoader> loader_;
  Listing listing_;
  std::size_t clip_ = 0;
  std::size_t position_ = 0;  // in the clip
  std::optional<double> video_start_s_;
  bool rewound_ = false;
  bool reads_part_ = false;
  bool timed_by_name_ = false;
  bool follows_damage_ = false;
  std::unique_ptr<imageio::VideoReader> video_;
};

}  // namespace oreflow::sources
