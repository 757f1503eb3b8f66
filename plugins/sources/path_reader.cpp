#include "path_reader.hpp"

#include <fmt/format.h>

#include "name_time.hpp"

namespace oreflow::sources {
namespace {

constexpr std::size_t kPathsAhead = 256;
constexpr std::size_t kVideoFramesAhead = 4;
constexpr int kMostVideosCounted = 16;  // each must be opened for it

template <class MakePicture>
MakeShot shot_of(const std::string& source, MakePicture picture) {
  return [source, picture = std::move(picture)](bool /*with_true_bubbles*/) -> Shot {
    try {
      return {Frame(picture())};
    } catch (const std::exception&) {
      throw std::runtime_error(source + ": " + current_error());
    }
  };
}

Divisible::Part part_of(const Clip& clip, const std::filesystem::path& root) {
  Divisible::Part part{clip.name()};
  for (const Clip::File& file : clip.files) {
    const std::filesystem::path path = root / clip.folder / file.name;
    std::error_code unreadable;  // which makes a bad sample
    part.content += fmt::format("{}/{}/", file.name, std::filesystem::file_size(path, unreadable));
    part.version +=
        fmt::format("{}/", std::filesystem::last_write_time(path, unreadable).time_since_epoch().count());
  }
  return part;
}

}  // namespace

FrameReader::Description PathReader::configure(const std::string& uri, Host& host) {
  constexpr std::string_view kScheme = "file://";
  input_ = uri.starts_with(kScheme) ? uri.substr(kScheme.size()) : uri;
  host_ = &host;
  loader_.emplace(host, options_.bit_depth);
  return {};
}

std::vector<Divisible::Part> PathReader::parts() {
  const Listing listing = list_input(input_, *host_);
  std::vector<Divisible::Part> parts;
  parts.reserve(listing.clips.size());
  for (const Clip& clip : listing.clips) parts.push_back(part_of(clip, listing.root));
  return parts;
}

Divisible::Part PathReader::read_only(const std::string& input, const std::string& name) {
  listing_ = list_clip(input, name, *host_);
  reads_part_ = true;
  return part_of(listing_.clips[0], listing_.root);
}

SourceInfo PathReader::open() {
  if (!reads_part_) listing_ = list_input(input_, *host_);
  const bool has_video = std::ranges::any_of(listing_.clips, &Clip::is_video);
  return {.total = reads_part_ ? std::nullopt : count_frames(),
          .read_ahead = has_video ? kVideoFramesAhead : kPathsAhead};
}

std::optional<std::uint64_t> PathReader::count_frames() const {
  if (std::ranges::count_if(listing_.clips, &Clip::is_video) > kMostVideosCounted) return std::nullopt;
  std::uint64_t total = 0;
  for (const Clip& clip : listing_.clips) {
    std::optional<std::uint64_t> frames = clip.files.size();
    try {
      if (clip.is_video)
        frames = imageio::require<imageio::VideoReader>(*host_)->open(listing_.root / clip.folder /
                                                                      clip.files[0].name);
    } catch (const std::exception&) {
      frames = 1;  // its bad sample
    }
    if (!frames) return std::nullopt;
    total += *frames;
  }
  return total;
}

std::optional<Capture<MakeShot>> PathReader::read(const std::stop_token& /*stop*/) {
  for (; clip_ < listing_.clips.size(); ++clip_, position_ = 0) {
    const Clip& clip = listing_.clips[clip_];
    follows_damage_ = false;
    if (auto capture = clip.is_video ? read_video(clip) : read_still(clip)) {
      ++position_;
      return capture;
    }
  }
  return std::nullopt;
}

Stamp PathReader::stamp(const Clip& clip, const Clip::File& file) const {
  return {.time_s = options_.fps ? std::optional(position_ / *options_.fps) : std::nullopt,
          .source = clip.folder + file.name,
          .file_stem = clip.folder + file.stem,
          .starts_clip = position_ == 0};
}

// Not where many pictures share a stamp, or its "milliseconds" count 001, 002, 003: speeds from
// those would be wrong.
bool PathReader::names_tell_time(const Clip& clip) const {
  constexpr double kShortestIntervalS = 0.0015;
  std::size_t intervals = 0;
  std::size_t too_short = 0;
  std::optional<double> before;
  for (const Clip::File& file : clip.files) {
    const std::optional<double> time_s = time_in_name(file.name, options_.zone);
    if (!time_s) continue;
    intervals += before ? 1 : 0;
    too_short += before && std::abs(*time_s - *before) < kShortestIntervalS ? 1 : 0;
    before = time_s;
  }
  if (too_short * 4 <= intervals) return before.has_value();
  if (rewound_) return false;
  host_->log(LogLevel::warning,
             fmt::format("the stamps in {} are too coarse to tell its pictures apart: set the source's fps",
                         (listing_.root / clip.folder).string()));
  return false;
}

std::optional<Capture<MakeShot>> PathReader::read_still(const Clip& clip) {
  if (position_ == clip.files.size()) return std::nullopt;
  if (position_ == 0) timed_by_name_ = !options_.fps && names_tell_time(clip);
  const Clip::File& file = clip.files[position_];
  Capture<MakeShot> capture{stamp(clip, file)};
  if (timed_by_name_) {
    capture.stamp.time_s = time_in_name(file.name, options_.zone);
    capture.stamp.wall_clock = capture.stamp.time_s.has_value();
  }
  capture.data =
      shot_of(capture.stamp.source,
              [this, path = (listing_.root / capture.stamp.source).string()] { return loader_->load(path); });
  return capture;
}

// A file that cannot be read gives one damaged frame.
std::optional<imageio::VideoFrame> PathReader::next_video_frame(const Clip& clip) {
  try {
    if (position_ == 0) {
      video_ = imageio::require<imageio::VideoReader>(*host_);
      video_->open(listing_.root / clip.folder / clip.files[0].name);
    }
    if (auto frame = video_ ? video_->read() : std::nullopt) return frame;
    if (position_ == 0) throw std::runtime_error("the video holds no frames");
    video_.reset();
    return std::nullopt;
  } catch (const std::exception&) {
    video_.reset();
    return imageio::VideoFrame{
        .picture = [cause = current_error()]() -> cv::Mat { throw std::runtime_error(cause); }};
  }
}

std::optional<Capture<MakeShot>> PathReader::read_video(const Clip& clip) {
  std::optional<imageio::VideoFrame> frame = next_video_frame(clip);
  if (!frame) return std::nullopt;
  Capture<MakeShot> capture{stamp(clip, clip.files[0])};
  capture.stamp.file_stem += fmt::format("/{:06}", position_);
  if (frame->time_s) capture.stamp.time_s = frame->time_s;
  if (position_ == 0) video_start_s_ = time_in_name(clip.files[0].name, options_.zone);
  if (video_start_s_ && capture.stamp.time_s) {
    *capture.stamp.time_s += *video_start_s_;
    capture.stamp.wall_clock = true;
  }
  capture.data = shot_of(capture.stamp.source, std::move(frame->picture));
  follows_damage_ = frame->follows_damage;
  return capture;
}

}  // namespace oreflow::sources
