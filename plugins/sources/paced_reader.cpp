#include "paced_reader.hpp"

#include <oreflow/waiting.hpp>

#include "imageio/query.hpp"

namespace oreflow::sources {
namespace {

constexpr double kUsualFps = 25;
constexpr double kLongestQueueS = 0.08;
constexpr double kMostBehindS = 2;

}  // namespace

bool PacedReader::is_asked_for(const std::string& uri) {
  const std::size_t mark = uri.rfind('?');
  std::error_code unreadable;
  return mark != std::string::npos &&
         ("&" + uri.substr(mark + 1) + "&").find("&live&") != std::string::npos &&
         !std::filesystem::exists(uri, unreadable);
}

FrameReader::Description PacedReader::configure(const std::string& uri, Host& host) {
  const std::size_t mark = uri.rfind('?');
  const imageio::Query query(uri.substr(mark + 1), {"live", "fps", "loops"});
  fps_ = query.number("fps", {1e-3, 1e6});
  loops_ = query.whole_number("loops", {1, 1e9});
  if (fps_) options_.fps = fps_;
  interval_s_ = 1 / options_.fps.value_or(kUsualFps);
  host_ = &host;
  files_.emplace(options_).configure(uri.substr(0, mark), host);
  return {.live = true};
}

SourceInfo PacedReader::open() {
  const SourceInfo recording = files_->open();
  SourceInfo info;
  info.read_ahead =
      std::clamp<std::size_t>(kLongestQueueS / interval_s_, info.read_ahead, recording.read_ahead);
  if (loops_ && recording.total) info.total = *recording.total * *loops_;
  return info;
}

double PacedReader::interval_before_s(Stamp& recorded) {
  if (gaps_.breaks_at(recorded, std::nullopt)) recorded.starts_clip = true;
  const std::optional<double> before_s = std::exchange(recorded_s_, recorded.time_s);
  if (fps_ || recorded.starts_clip) return interval_s_;
  if (before_s && recorded.time_s > before_s) interval_s_ = *recorded.time_s - *before_s;
  if (!before_s && !recorded.time_s && !std::exchange(warned_, true))
    host_->log(LogLevel::warning,
               "the recording has no times, so its speeds are those of the playback: add &fps=N");
  return interval_s_;
}

std::optional<Capture<MakeShot>> PacedReader::read(const std::stop_token& stop) {
  std::optional<Capture<MakeShot>> capture = files_->read(stop);
  if (!capture && (!loops_ || --*loops_ > 0)) {
    files_->rewind();
    capture = files_->read(stop);
  }
  if (!capture) return std::nullopt;
  const double interval_s = interval_before_s(capture->stamp);
  const double now_s = steady_time_s();
  due_s_ = due_s_ ? *due_s_ + interval_s : now_s;
  // After a suspension, or with a video that cannot be decoded in time.
  if (now_s - *due_s_ > kMostBehindS) {
    due_s_ = now_s;
    capture->stamp.starts_clip = true;
  }
  if (*due_s_ > now_s && !pause_for(*due_s_ - now_s, stop)) return std::nullopt;
  clock_.stamp(capture->stamp, *due_s_);
  return capture;
}

}  // namespace oreflow::sources
