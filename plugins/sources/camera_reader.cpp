#include "camera_reader.hpp"

#include <fmt/format.h>

#include <oreflow/secret.hpp>

#include "camera_address.hpp"
#include "imageio/file_time.hpp"

namespace oreflow::sources {
namespace {

constexpr const char* kAlarm = "down";
constexpr double kBadSampleEveryS = 1;
constexpr double kShortestIntervalS = 0.001;  // tables tell no finer times apart
constexpr double kTimeoutsToConnect = 3;
constexpr double kLongestWaitForKeyFrameS = 60;
constexpr double kSoundConnectionS = 1;
constexpr double kDropReportEveryS = 600;
constexpr std::size_t kMostHungConnections = 4;

}  // namespace

FrameReader::Description CameraReader::configure(const std::string& uri, Host& host) {
  host_ = &host;
  address_ = parse_camera_address(uri);
  address_.certificate = options_.certificate;
  if (!options_.password.empty() && address_.user.empty())
    throw std::invalid_argument("a password needs a user, as in rtsp://USER@HOST/PATH");
  name_ = shown_name(address_);
  new_camera()->check(address_);
  return {.live = true};
}

SourceInfo CameraReader::open() {
  address_with_password();  // one that is missing now is a mistake, not an outage
  return {};
}

std::unique_ptr<Camera> CameraReader::new_camera() const {
  auto camera = host_->service<Camera>(std::string(kCameraPrefix) + address_.scheme);
  if (!camera) throw std::runtime_error("no plugin reads " + address_.scheme + " cameras");
  return camera;
}

CameraAddress CameraReader::address_with_password() const {
  CameraAddress address = address_;
  if (!options_.password.empty()) address.password = read_secret(options_.password);
  return address;
}

std::optional<Capture<MakeShot>> CameraReader::read(const std::stop_token& stop) {
  follows_damage_ = false;
  if (bad_sample_due_s_ == 0) bad_sample_due_s_ = steady_time_s() + options_.timeout_s;
  while (!stop.stop_requested()) {
    if (!attempt_ && steady_time_s() >= retry_s_) connect();
    if (!attempt_)
      pause_for(std::min(retry_s_, bad_sample_due_s_) - steady_time_s(), stop);
    else if (auto capture = listen(bad_sample_due_s_ - steady_time_s(), stop))
      return capture;
    const double now_s = steady_time_s();
    if (now_s < bad_sample_due_s_) continue;
    if (trouble_.empty()) report_trouble(flaw_.empty() ? "no picture has come yet" : flaw_);
    bad_sample_due_s_ = std::max(bad_sample_due_s_ + kBadSampleEveryS, now_s + kBadSampleEveryS / 2);
    return bad_sample(now_s, trouble_);
  }
  if (attempt_) attempt_->connection->hang_up();
  return std::nullopt;
}

void CameraReader::close() {
  attempt_.reset();
  drop_report_due_s_ = 0;
  report_dropped();
}

void CameraReader::connect() try {
  std::erase_if(ending_, [](const auto& connection) { return connection->has_ended(); });
  if (ending_.size() >= kMostHungConnections) throw std::runtime_error("earlier connections still hang");
  attempt_ = {std::make_unique<CameraConnection>(new_camera(), address_with_password()), steady_time_s()};
  flaw_.clear();
} catch (const std::exception&) {
  hang_up(current_error());
}

void CameraReader::hang_up(const std::string& cause) {
  if (attempt_) {
    if (attempt_->pictured_s > attempt_->first_pictured_s + kSoundConnectionS) backoff_.reset();
    attempt_->connection->hang_up();
    ending_.push_back(std::move(attempt_->connection));
    attempt_.reset();
  }
  retry_s_ = steady_time_s() + backoff_.next_s();
  report_trouble(cause);
}

std::optional<Capture<MakeShot>> CameraReader::listen(double patience_s, const std::stop_token& stop) {
  CameraConnection::News news = attempt_->connection->wait(patience_s, stop);
  dropped_ += news.dropped;
  if (news.arrival)
    if (auto capture = accept(std::move(*news.arrival))) return capture;
  if (stop.stop_requested()) return std::nullopt;
  // While data comes, the first picture may take until the next key frame.
  const double first_due_s =
      std::min(news.heard_s.value_or(attempt_->began_s), attempt_->began_s + kLongestWaitForKeyFrameS) +
      kTimeoutsToConnect * options_.timeout_s;
  if (news.failure)
    hang_up(*news.failure);
  else if (attempt_->pictured_s && steady_time_s() >= *attempt_->pictured_s + options_.timeout_s)
    hang_up(flaw_.empty() ? fmt::format("no picture for {} s", options_.timeout_s) : flaw_);
  else if (!attempt_->pictured_s && steady_time_s() >= first_due_s)
    hang_up(news.heard_s ? "the camera sends no picture that can be read" : "the camera does not answer");
  return std::nullopt;
}

std::optional<Capture<MakeShot>> CameraReader::accept(CameraConnection::Arrival arrival) {
  Exposure& exposure = arrival.exposure;
  if (!exposure.damage.empty()) {
    flaw_ = exposure.damage;
    if (!attempt_->pictured_s || steady_time_s() >= bad_sample_due_s_) return std::nullopt;
    // Its own time is lost with it, and the next picture's must not be overtaken.
    return bad_sample(arrival.steady_s - ExposureClock::kMostOffS, flaw_);
  }
  const auto moment =
      attempt_->clock.place(options_.trusts_camera_clock ? exposure.time_s : std::nullopt, arrival.steady_s);
  if (!moment) {
    dropped_ += attempt_->pictured_s ? 1 : 0;
    if (attempt_->pictured_s) flaw_ = "the pictures come late";
    return std::nullopt;
  }
  if (!trouble_.empty()) host_->clear_alarm(kAlarm);
  trouble_.clear();
  flaw_.clear();
  report_dropped();
  if (!attempt_->pictured_s) attempt_->first_pictured_s = arrival.steady_s;
  attempt_->pictured_s = arrival.steady_s;
  bad_sample_due_s_ = arrival.steady_s + options_.timeout_s;
  follows_damage_ = exposure.follows_damage;
  return Capture<MakeShot>{
      stamp(moment->steady_s, moment->starts_clip),
      [picture = std::move(exposure.picture)](bool /*with_true_bubbles*/) { return Shot{Frame(picture())}; }};
}

void CameraReader::report_trouble(const std::string& cause) {
  if (trouble_.empty()) bad_sample_due_s_ = steady_time_s();
  trouble_ = without_passwords(cause);
  host_->raise_alarm(kAlarm, name_ + ": " + trouble_);
}

void CameraReader::report_dropped() {
  if (dropped_ == 0 || steady_time_s() < drop_report_due_s_) return;
  drop_report_due_s_ = steady_time_s() + kDropReportEveryS;
  host_->log(LogLevel::warning, fmt::format("{}: {} stale pictures were dropped", name_, dropped_));
  dropped_ = 0;
}

Stamp CameraReader::stamp(double steady_s, bool starts_clip) {
  stamped_s_ = std::max(steady_s, stamped_s_ + kShortestIntervalS);
  Stamp stamp{.source = name_, .origin = Origin::live, .starts_clip = starts_clip};
  clock_.stamp(stamp, stamped_s_);
  stamp.file_stem = imageio::file_time(*stamp.time_s);
  return stamp;
}

Capture<MakeShot> CameraReader::bad_sample(double steady_s, const std::string& cause) {
  return {stamp(steady_s, false),
          [cause](bool /*with_true_bubbles*/) -> Shot { throw std::runtime_error(cause); }};
}

}  // namespace oreflow::sources
