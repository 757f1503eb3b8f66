#include "ffmpeg/stream_camera.hpp"

#include <cstring>
#include <oreflow/waiting.hpp>

#include "ffmpeg/picture.hpp"
#include "imageio/jpeg.hpp"

namespace oreflow::video {
namespace {

constexpr double kGoodbyeS = 0.1;
constexpr double kDevicePollS = 0.004;  // FFmpeg cannot interrupt a device that blocks

std::string scheme_and_host(const char* url) {
  std::array<char, 16> scheme{};
  std::array<char, 1024> host{};
  av_url_split(scheme.data(), scheme.size(), nullptr, 0, host.data(), host.size(), nullptr, nullptr, 0, url);
  return std::string(scheme.data()) + "://" + host.data();
}

// A device's packets lie in its own few buffers, which must not outlive it.
Owned<AVPacket> copy_of(const AVPacket& packet) {
  Owned<AVPacket> copy = own(av_packet_alloc());
  check(av_new_packet(copy.get(), packet.size));
  check(av_packet_copy_props(copy.get(), &packet));
  std::memcpy(copy->data, packet.data, packet.size);
  return copy;
}

}  // namespace

std::string camera_error_text(int status) {
  switch (status) {
    case AVERROR_HTTP_UNAUTHORIZED:
    case AVERROR_HTTP_FORBIDDEN:
      return "the camera refuses the user or password";
    case AVERROR_HTTP_NOT_FOUND:
      return "the camera has no stream at that path";
    case AVERROR_EOF:
      return "the camera closed the connection";
    default:
      return error_text(status);
  }
}

// A camera that is told goodbye frees its session at once.
StreamCamera::~StreamCamera() {
  closed_by_s_ = steady_time_s() + kGoodbyeS;
  input_.reset();
}

int StreamCamera::open(const char* demuxer, const std::string& url, Options& options,
                       const std::stop_token& stop) {
  silence_log();
  const AVInputFormat* format = av_find_input_format(demuxer);
  if (format == nullptr) throw std::runtime_error(std::string("this FFmpeg cannot read ") + demuxer);
  stop_ = stop;
  url_ = url;
  AVFormatContext* input = own(avformat_alloc_context()).release();
  input->interrupt_callback = {
      [](void* self) { return static_cast<StreamCamera*>(self)->must_give_up() ? 1 : 0; }, this};
  if (format->priv_class != nullptr && AV_IS_INPUT_DEVICE(format->priv_class->category))
    input->flags |= AVFMT_FLAG_NONBLOCK;
  opening_ = input;
  const int status = avformat_open_input(&input, url.c_str(), format, options.get());
  opening_ = nullptr;
  input_.reset(input);
  return status;
}

// FFmpeg asks before it sends anything. It would take the password along on a redirection.
bool StreamCamera::must_give_up() {
  if (closed_by_s_) return steady_time_s() > *closed_by_s_;
  if (opening_ != nullptr && opening_->url != nullptr && url_ != opening_->url &&
      scheme_and_host(opening_->url) != scheme_and_host(url_.c_str()))
    led_away_ = true;
  return led_away_ || stop_.stop_requested();
}

std::optional<Exposure> StreamCamera::next() {
  if (decoder_)
    if (std::optional<Exposure> exposure = receive()) return exposure;
  const Owned<AVPacket> packet = own(av_packet_alloc());
  int status = 0;
  while ((status = av_read_frame(input_.get(), packet.get())) == AVERROR(EAGAIN))
    if (!pause_for(kDevicePollS, stop_)) return std::nullopt;
  if (status < 0) throw std::runtime_error(camera_error_text(status));
  const AVStream* stream = input_->streams[packet->stream_index];
  if (stream_ == nullptr && stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO) stream_ = stream;
  if (stream != stream_) return std::nullopt;
  if (packet->size == 0 || (packet->flags & AV_PKT_FLAG_CORRUPT) != 0) return damage();
  return decode(copy_of(*packet));
}

std::optional<Exposure> StreamCamera::decode(Owned<AVPacket> packet) {
  if (stream_->codecpar->codec_id == AV_CODEC_ID_MJPEG) {
    const std::shared_ptr<const AVPacket> jpeg = std::move(packet);
    return Exposure{seconds(jpeg->pts),
                    [jpeg] { return imageio::decode_jpeg(imageio::Bytes(jpeg->data, jpeg->size)); }};
  }
  // Joined between key frames, the H.265 decoder would make up grey pictures and call them sound.
  if (!decoder_ && stream_->codecpar->codec_id == AV_CODEC_ID_HEVC && (packet->flags & AV_PKT_FLAG_KEY) == 0)
    return std::nullopt;
  if (!decoder_) decoder_ = open_decoder(*stream_);
  if (avcodec_send_packet(decoder_.get(), packet.get()) < 0) return damage();
  return receive();
}

std::optional<Exposure> StreamCamera::receive() {
  const std::shared_ptr<AVFrame> frame = own(av_frame_alloc());
  const int status = avcodec_receive_frame(decoder_.get(), frame.get());
  if (status == AVERROR(EAGAIN)) return std::nullopt;
  if (status < 0 || is_damaged(*frame)) return damage();
  if (frame->key_frame != 0) damaged_ = false;
  return Exposure{.time_s = seconds(frame->best_effort_timestamp),
                  .picture = [frame] { return to_bgr(*frame); },
                  .follows_damage = damaged_};
}

Exposure StreamCamera::damage() {
  damaged_ = true;
  return {.damage = kDamaged};
}

std::optional<double> StreamCamera::seconds(std::int64_t stamp) const {
  if (stamp == AV_NOPTS_VALUE) return std::nullopt;
  return static_cast<double>(stamp) * av_q2d(stream_->time_base);
}

}  // namespace oreflow::video
