#include "camera_reader.hpp"
#include "paced_reader.hpp"

namespace oreflow::sources {
namespace {

constexpr std::string_view kServicePrefix = "frames.";

// Empty for what can only be a path.
std::string scheme_of(const std::string& uri) {
  const std::string lower = imageio::lower_case(uri);
  const std::size_t end = lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+");
  return end != std::string::npos && lower[end] == ':' ? lower.substr(0, end) : "";
}

bool is_video_device(const std::string& uri) {
  return uri.starts_with("/dev/video") || uri.starts_with("/dev/v4l/");
}

struct Pending {
  MakeShot make;
  bool follows_damage;
};

struct Frames : Source<Pending>, Divisible {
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
  Param<std::string> password{this, "password", "",
                              "of the user in a camera's address: env:NAME or file:PATH", Scope::site};
  Param<std::string> certificate{
      this, "certificate", "",
      "PEM file that an https camera's certificate is checked against; by default the system's authorities",
      Scope::site};
  Param<double> timeout_s{
      this, "timeout_s", 3, {0.1, 3600}, "a camera that gives no picture for so long is down", Scope::site};
  Choice clock{this,
               "clock",
               {"camera", "arrival"},
               "what times a camera's pictures: its own stamps where it has any, or their arrival",
               Scope::site};
  Output<Record> truth{this, "truth", "what a simulator knows about the frame"};
  Output<Bubbles> true_bubbles{this, "true_bubbles", "a simulator's bubbles"};

  void prepare(Setup& setup) override {
    if (uri->empty()) uri.reject("name a picture, video, folder, camera or simulator");
    if (!password->empty() && !password->starts_with("env:") && !password->starts_with("file:"))
      password.reject("a password does not belong in a graph: write env:NAME or file:PATH");
    const std::string address = is_video_device(*uri) ? "v4l2:" + *uri : *uri;
    reader_ = choose_reader(address);
    FrameReader::Description description;
    try {
      description = reader_->configure(address, host());
    } catch (const std::exception&) {
      uri.reject(current_error());
    }
    if (description.live) setup.add_trait(kLive);
    if (uri->starts_with("sim:")) setup.add_trait(kSimulated);
    for (ColumnInfo& column : description.truth_columns) setup.add_column(std::move(column));
  }

  void start() override { info_ = reader_->open(); }
  SourceInfo info() const override { return info_; }

  std::string input_path() const override { return files() != nullptr ? files()->input_path() : ""; }
  std::vector<Part> parts() override { return files()->parts(); }
  Part read_only(const std::string& input, const std::string& name) override {
    return files()->read_only(input, name);
  }

  std::optional<Capture<Pending>> read(const std::stop_token& stop) override {
    std::optional<Capture<MakeShot>> capture = reader_->read(stop);
    if (!capture) return std::nullopt;
    if (gaps_.breaks_at(capture->stamp, *max_gap_s)) capture->stamp.starts_clip = true;
    return Capture<Pending>{std::move(capture->stamp),
                            {std::move(capture->data), decoder_ != nullptr && decoder_->follows_damage()}};
  }

  // A camera may take one client only, and the line's successor wants it.
  void finish(bool /*succeeded*/) override {
    if (decoder_ != nullptr) decoder_->close();
  }

  Frame operator()(const Capture<Pending>& capture, Context& context) const {
    Shot shot = capture.data.make(context.wants(true_bubbles));
    if (capture.data.follows_damage) context.flag(Quality::uncertain, "follows a damaged video frame");
    if (shot.truth) context.emit(truth, std::move(*shot.truth));
    if (shot.true_bubbles) context.emit(true_bubbles, std::move(*shot.true_bubbles));
    return std::move(shot.frame);
  }

 private:
  PathReader* files() const { return dynamic_cast<PathReader*>(reader_.get()); }

  std::unique_ptr<FrameReader> choose_reader(const std::string& address) {
    const PathReader::Options files{*fps, *bit_depth, TimeZone(time_zone)};
    const bool paced = PacedReader::is_asked_for(address);
    if (const std::string scheme = scheme_of(address); !scheme.empty() && !address.starts_with("file://")) {
      const std::string head = address.substr(0, address.find('?'));
      for (const std::string& name : {head, scheme})
        if (auto reader = host().service<FrameReader>(std::string(kServicePrefix) + name)) return reader;
      if (host().service<Camera>(std::string(kCameraPrefix) + scheme))
        return decoder<CameraReader>({*password, *certificate, *timeout_s, *clock == "camera"});
      std::error_code unreadable;
      // An address may hold a password, so only its scheme is repeated.
      if (!std::filesystem::exists(paced ? head : address, unreadable))
        reject_unknown(address.find_first_of("/@") == std::string::npos ? head : scheme);
    }
    if (address.find("://") != std::string::npos && scheme_of(address).empty() &&
        address.find('@') != std::string::npos)
      uri.reject("an address must begin with its scheme, such as rtsp://");
    return paced ? decoder<PacedReader>(files) : decoder<PathReader>(files);
  }

  template <class Reader, class Options = typename Reader::Options>
  std::unique_ptr<FrameReader> decoder(const Options& options) {
    auto reader = std::make_unique<Reader>(options);
    decoder_ = reader.get();
    return reader;
  }

  [[noreturn]] void reject_unknown(const std::string& kind) const {
    std::vector<std::string> known;
    for (const auto& [interface, prefix] :
         {std::pair(FrameReader::kInterface, kServicePrefix), std::pair(Camera::kInterface, kCameraPrefix)})
      for (const std::string& name : host().service_names(interface))
        if (name.starts_with(prefix)) known.push_back(name.substr(prefix.size()));
    uri.reject("'" + kind + "' is neither a file nor a known kind of input" + suggestion(kind, known));
  }

  std::unique_ptr<FrameReader> reader_;
  DecodingReader* decoder_ = nullptr;  // the reader, where it is one
  SourceInfo info_;
  imageio::GapFinder gaps_;
};

OREFLOW_NODE(Frames, "source.frames", "Frames from a picture, a video, a folder, a camera or a simulator");

}  // namespace
}  // namespace oreflow::sources
