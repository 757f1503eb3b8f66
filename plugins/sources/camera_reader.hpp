#pragma once

#include <oreflow/waiting.hpp>

#include "camera_connection.hpp"
#include "decoding_reader.hpp"
#include "exposure_clock.hpp"
#include "wall_clock.hpp"

namespace oreflow::sources {

inline constexpr std::string_view kCameraPrefix = "camera.";

// What all cameras have in common: time-outs, reconnection, capture times, and bad samples and an alarm
// while there are no pictures.
class CameraReader : public DecodingReader {
 public:
  struct Options {
    std::string password;  // a reference, read anew for each connection
    std::string certificate;
    double timeout_s;
    bool trusts_camera_clock;
  };

  explicit CameraReader(Options options) : options_(std::move(options)) {}

  Description configure(const std::string& uri, Host& host) override;
  SourceInfo open() override;
  std::optional<Capture<MakeShot>> read(const std::stop_token& stop) override;
  bool follows_damage() const override { return follows_damage_; }
  void close() override;

 private:
  // One connection, and what is known of it. All times here are steady ones.
  struct Attempt {
    std::unique_ptr<CameraConnection> connection;
    double began_s;
    std::optional<double> pictured_s;
    double first_pictured_s = 0;
    ExposureClock clock;
  };

  std::unique_ptr<Camera> new_camera() const;
  CameraAddress address_with_password() const;
  void connect();
  void hang_up(const std::string& cause);
  std::optional<Capture<MakeShot>> listen(double patience_s, const std::stop_token& stop);
  std::optional<Capture<MakeShot>> accept(CameraConnection::Arrival arrival);
  void report_trouble(const std::string& cause);
  void report_dropped();
  Stamp stamp(double steady_s, bool starts_clip);
  Capture<MakeShot> bad_sample(double steady_s, const std::string& cause);

  Options options_;
  Host* host_ = nullptr;
  CameraAddress address_;
  std::string name_;
  std::optional<Attempt> attempt_;
  std::vector<std::unique_ptr<CameraConnection>> ending_;
  Backoff backoff_{0.5, 10};
  WallClock clock_;
  double retry_s_ = 0;
  double bad_sample_due_s_ = 0;
  double stamped_s_ = 0;
  std::string trouble_;  // empty while pictures come
  std::string flaw_;     // of the pictures since the last good one
  std::uint64_t dropped_ = 0;
  double drop_report_due_s_ = 0;
  bool follows_damage_ = false;
};

}  // namespace oreflow::sources
