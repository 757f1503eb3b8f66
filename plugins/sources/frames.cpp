#include <cmath>

#include "path_reader.hpp"

namespace oreflow::sources {
namespace {

constexpr std::string_view kServicePrefix = "frames.";

// Finds where time runs backwards or leaves a gap.
class GapFinder {
 public:
  bool breaks_at(const Stamp& stamp, std::optional<double> max_gap_s) {
    if (stamp.starts_clip) *this = {};
    if (!stamp.time_s) return false;
    const std::optional<double> before_s = std::exchange(time_s_, stamp.time_s);
    if (!before_s) return false;
    const double interval_s = *stamp.time_s - *before_s;
    if (interval_s <= 0) return interval_s < 0;
    const double usual_s = std::exchange(interval_s_, interval_s);
    return interval_s > max_gap_s.value_or(std::max(kShortestGapS, kIntervalsInGap * usual_s));
  }

 private:
  static constexpr double kShortestGapS = 5;
  static constexpr double kIntervalsInGap = 5;

  std::optional<double> time_s_;
  double interval_s_ = INFINITY;
};

// Empty for what can only be a path.
std::string scheme_of(const std::string& uri) {
  const std::string lower = imageio::lower_case(uri);
  const std::size_t end = lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+");
  return end != std::string::npos && lower[end] == ':' ? lower.substr(0, end) : "";
}

struct Pending {
  MakeShot make;
  bool follows_damage;
};

struct Frames : Source<Pending> {
  Param<std::string> uri{this, "uri", kRequired, "picture, video, folder, camera or simulator", Scope::site};
  Param<std::optional<double>> fps{
      this,
      "fps",
      std::nullopt,
      {1e-6, 1e6},
      "frame rate of stills, in place of stamps in their names, and of video without times",
      Scope::site};
  Param<std::optional<double>> max_gap_s{
      this,
      "max_gap_s",
      std::nullopt,
      {1e-3, 1e9},
      "a longer pause starts a new clip; by default 5 s, or five times the interval before if that is more",
      Scope::site};
  Param<std::optional<int>> bit_depth{this,
                                      "bit_depth",
                                      std::nullopt,
                                      {8, 16},
                                      "bits that the camera fills in 16-bit stills; by default all",
                                      Scope::site};
  Param<std::string> time_zone{this, "time_zone", "",
                               "of stamps in file names, such as America/Santiago; by default the machine's",
                               Scope::site};
  Output<Record> truth{this, "truth", "what a simulator knows about the frame"};
  Output<Bubbles> true_bubbles{this, "true_bubbles", "a simulator's bubbles"};

  void prepare(Setup& setup) override {
    if (uri->empty()) uri.reject("name a picture, video, folder, camera or simulator");
    reader_ = choose_reader();
    FrameReader::Description description;
    try {
      description = reader_->configure(*uri, host());
    } catch (const std::exception&) {
      uri.reject(current_error());
    }
    if (description.live) setup.add_trait(kLive);
    for (ColumnInfo& column : description.truth_columns) setup.add_column(std::move(column));
  }

  void start() override { info_ = reader_->open(); }
  SourceInfo info() const override { return info_; }

  std::optional<Capture<Pending>> read(const std::stop_token& stop) override {
    std::optional<Capture<MakeShot>> capture = reader_->read(stop);
    if (!capture) return std::nullopt;
    if (gaps_.breaks_at(capture->stamp, *max_gap_s)) capture->stamp.starts_clip = true;
    return Capture<Pending>{std::move(capture->stamp),
                            {std::move(capture->data), files_ != nullptr && files_->follows_damage()}};
  }

  Frame operator()(const Capture<Pending>& capture, Context& context) const {
    Shot shot = capture.data.make(context.wants(true_bubbles));
    if (capture.data.follows_damage) context.flag(Quality::uncertain, "follows a damaged video frame");
    if (shot.truth) context.emit(truth, std::move(*shot.truth));
    if (shot.true_bubbles) context.emit(true_bubbles, std::move(*shot.true_bubbles));
    return std::move(shot.frame);
  }

 private:
  std::unique_ptr<FrameReader> choose_reader() {
    const TimeZone zone(time_zone);
    if (const std::string scheme = scheme_of(*uri); !scheme.empty() && !uri->starts_with("file://")) {
      const std::string head = uri->substr(0, uri->find('?'));
      for (const std::string& name : {head, scheme})
        if (auto reader = host().service<FrameReader>(std::string(kServicePrefix) + name)) return reader;
      std::error_code unreadable;
      // An address may hold a password, so only its scheme is repeated.
      if (!std::filesystem::exists(*uri, unreadable))
        reject_unknown(head.find("://") == std::string::npos ? head : scheme);
    }
    auto files = std::make_unique<PathReader>(PathReader::Options{*fps, *bit_depth, zone});
    files_ = files.get();
    return files;
  }

  [[noreturn]] void reject_unknown(const std::string& kind) const {
    std::vector<std::string> known;
    for (const std::string& name : host().service_names(FrameReader::kInterface))
      if (name.starts_with(kServicePrefix)) known.push_back(name.substr(kServicePrefix.size()));
    uri.reject("'" + kind + "' is neither a file nor a known kind of input" + suggestion(kind, known));
  }

  std::unique_ptr<FrameReader> reader_;
  const PathReader* files_ = nullptr;  // the reader, where it reads files
  SourceInfo info_;
  GapFinder gaps_;
};

OREFLOW_NODE(Frames, "source.frames", "Frames from a picture, a video, a folder, a camera or a simulator");

}  // namespace
}  // namespace oreflow::sources
