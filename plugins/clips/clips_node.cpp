#include <fmt/format.h>

#include <mutex>
#include <oreflow/node.hpp>

#include "clip_chooser.hpp"
#include "imageio/jpeg.hpp"

namespace oreflow::clips {
namespace {

constexpr const char* kAlarm = "clips_lost";
constexpr double kLookForAlarmsEveryS = 0.5;
constexpr double kMegabyte = 1e6;

struct Clips : Node {
  Param<std::string> path{this, "path", "", "folder for the clips; by default in the line's state folder",
                          Scope::site};
  Param<double> quota_mb{this,       "quota_mb", 2000, {0.01, 1e9}, "past it the oldest clips are deleted",
                         Scope::site};
  Param<double> every_s{this, "every_s", 1800, {0.1, 1e9}, "interval between periodic clips", Scope::site};
  Param<int> frames{this,       "frames", 25, {0, 1e5}, "successive frames in a periodic clip; 0 keeps none",
                    Scope::site};
  Param<double> before_s{this, "before_s", 10, {0, 3600}, "time kept before an alarm", Scope::site};
  Param<double> after_s{this, "after_s", 10, {0, 3600}, "time kept after an alarm", Scope::site};
  Param<double> alarm_fps{
      this, "alarm_fps", 2, {0, 1000}, "most frames a second around an alarm; 0 keeps none", Scope::site};
  Param<int> jpeg_quality{this, "jpeg_quality", 95, {1, 100}, "of the pictures", Scope::site};
  Param<double> memory_mb{
      this,
      "memory_mb",
      200,
      {1, 1e5},
      "for frames: a third for those before an alarm, the rest for those waiting for the disk",
      Scope::site};

  void prepare(Setup& setup) override {
    if (*path == "-") path.reject("name a folder");
    if (!path->empty()) setup.claim(*path, path);
    live_ = setup.has_trait(kLive);
  }

  void start() override {
    const auto third_bytes = static_cast<std::size_t>(*memory_mb * kMegabyte / 3);
    const auto store = std::make_shared<ClipStore>(path->empty() ? host().state_folder() : *path,
                                                   static_cast<std::uint64_t>(*quota_mb * kMegabyte));
    writer_.emplace(
        [store, quality = *jpeg_quality](const ClipName& name, const Picture& picture) {
          store->add(name, picture.time_s, imageio::encode_jpeg(picture.bgr, quality));
        },
        2 * third_bytes, !live_);
    chooser_.emplace(ClipChooser::Options{*every_s, *frames, *before_s, *after_s, *alarm_fps, third_bytes},
                     [this](const ClipName& name, const Picture& picture) { writer_->add(name, picture); });
    // A camera that is down sends no frame to bring the news.
    if (live_)
      host().every(kLookForAlarmsEveryS, [this] {
        const std::scoped_lock lock(mutex_);
        attend_to_alarms();
      });
  }

  void reset() override {
    const std::scoped_lock lock(mutex_);
    chooser_->cut();
  }

  void operator()(const Frame& frame, Context& context) {
    if (!context.sample.time_s) throw std::runtime_error("clips need times: give the source an fps");
    const std::scoped_lock lock(mutex_);
    chooser_->add(frame, *context.sample.time_s, context.verdict.quality != Quality::bad);
    attend_to_alarms();
  }

  void finish(bool /*succeeded*/) override {
    attend_to_alarms();
    writer_->finish();
    report_losses();
    if (const std::uint64_t lost = writer_->status().lost; lost > 0)
      host().log(LogLevel::warning, fmt::format("{} frames could not be kept", lost));
  }

 private:
  void attend_to_alarms() {
    std::vector<Alarm> active = host().alarms();
    for (const Alarm& alarm : active) {
      const auto is_same = [&](const Alarm& old) {
        return old.name == alarm.name && old.since_s == alarm.since_s;
      };
      if (!alarm.name.ends_with(kAlarm) && std::ranges::none_of(known_, is_same)) chooser_->add(alarm);
    }
    known_ = std::move(active);
    report_losses();
  }

  void report_losses() {
    const ClipWriter::Status status = writer_->status();
    if (status.lost == reported_.lost && status.trouble == reported_.trouble) return;
    if (status.trouble.empty())
      host().clear_alarm(kAlarm);
    else
      host().raise_alarm(kAlarm, fmt::format("{} ({} frames lost so far)", status.trouble, status.lost));
    reported_ = status;
  }

  bool live_ = false;
  std::mutex mutex_;
  std::optional<ClipWriter> writer_;
  std::optional<ClipChooser> chooser_;
  std::vector<Alarm> known_;
  ClipWriter::Status reported_;
};

OREFLOW_NODE(Clips, "sink.clips", "Keeps short clips at intervals and around alarms, within a disk quota");

}  // namespace
}  // namespace oreflow::clips
