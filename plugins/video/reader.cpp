#include <deque>
#include <filesystem>
#include <oreflow/frame.hpp>
#include <set>
#include <utility>

#include "ffmpeg/picture.hpp"
#include "holes.hpp"
#include "imageio/services.hpp"
#include "timeline.hpp"

namespace oreflow::video {
namespace {

using imageio::VideoFrame;

// Containers of footage. Left out are those that name other files (playlists) or render text.
constexpr const char* kContainers =
    "mov,avi,matroska,mpegts,mpeg,asf,flv,mxf,ogg,nut,dv,dhav,gif,ivf,yuv4mpegpipe,mpjpeg,mjpeg,jpeg_pipe,"
    "h264,hevc,m4v,mpegvideo";
// These hold no times, and FFmpeg makes them up at 25 frames a second.
constexpr const char* kBareStreams = "mpjpeg,mjpeg,jpeg_pipe,h264,hevc";

// Zeroed disk sectors, which the H.264 and H.265 decoders take for picture data. In those codecs a
// run of zeros can only pad the end of a unit.
bool holds_zeroed_sector(const AVPacket& packet, const AVCodecParameters& coding) {
  if (coding.codec_id != AV_CODEC_ID_H264 && coding.codec_id != AV_CODEC_ID_HEVC) return false;
  static constexpr std::array<char, 16> kZeros{};
  const auto in_unit = [](std::string_view unit) {
    const std::size_t after = unit.find_first_not_of('\0', unit.find({kZeros.data(), kZeros.size()}));
    return after != std::string_view::npos && unit[after] != 1;  // 1 ends a start code
  };
  std::string_view rest(reinterpret_cast<const char*>(packet.data), packet.size);
  const bool has_lengths = coding.extradata_size > 0 && coding.extradata[0] == 1;
  if (!has_lengths) return in_unit(rest);
  while (rest.size() > 4) {
    const std::string_view unit = rest.substr(4, AV_RB32(rest.data()));
    if (in_unit(unit)) return true;
    rest.remove_prefix(4 + unit.size());
  }
  return false;
}

class Reader : public imageio::VideoReader {
 public:
  std::optional<std::uint64_t> open(const std::string& path) override {
    silence_log();
    open_container(path);
    decoder_ = open_decoder(*stream_);
    const bool bare = av_match_name(file_->iformat->name, kBareStreams) != 0;
    const AVRational rate = av_guess_frame_rate(file_.get(), stream_, nullptr);
    const bool has_rate = rate.num > 0 && rate.den > 0;
    interval_ = has_rate ? std::max<std::int64_t>(av_rescale_q(1, av_inv_q(rate), stream_->time_base), 1) : 1;
    if (!bare) timeline_.emplace(stream_->time_base, interval_);
    if (!bare && has_rate) holes_ = Holes(1 / (av_q2d(rate) * av_q2d(stream_->time_base)));
    if (av_match_name("avi", file_->iformat->name) != 0) avi_stamps_.emplace(*stream_);
    if (stream_->nb_frames > 0) return stream_->nb_frames;
    if (!has_rate || file_->duration <= 0) return std::nullopt;
    return av_rescale_q(file_->duration, AV_TIME_BASE_Q, av_inv_q(rate));
  }

  std::optional<VideoFrame> read() override {
    while (ready_.empty() && !ended_) decode_packet();
    if (ready_.empty()) return std::nullopt;
    VideoFrame frame = std::move(ready_.front());
    ready_.pop_front();
    return frame;
  }

 private:
  void open_container(const std::string& path) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error)
      throw std::runtime_error(error == std::errc::not_supported ? "not a regular file" : error.message());
    if (size == 0) throw std::runtime_error("the file is empty");
    Options options{{"protocol_whitelist", "file"}, {"format_whitelist", kContainers}};
    AVFormatContext* file = nullptr;
    const int status = avformat_open_input(&file, file_url(path).c_str(), nullptr, options.get());
    file_.reset(file);
    // Y4M's reader says "busy" of an absurd size.
    if (status == AVERROR(EBUSY)) throw std::runtime_error("the video's size is past the limit");
    if (status == AVERROR_INVALIDDATA || status == AVERROR(EINVAL) || status == AVERROR_EOF)
      throw std::runtime_error("not a video in a known format, or one cut short before its index");
    check(status);
    find_stream();
  }

  int video_index() const { return av_find_best_stream(file_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0); }

  // FLV and MPEG-PS list no streams in their header, and probing would decode a new one with no limit on its
  // size.
  void read_ahead_to_video() {
    constexpr int kMostPackets = 1000;
    const std::int64_t start = avio_tell(file_->pb);
    for (int packets = 0; packets < kMostPackets && video_index() < 0; ++packets)
      if (av_read_frame(file_.get(), own(av_packet_alloc()).get()) < 0) break;
    check(av_seek_frame(file_.get(), -1, start, AVSEEK_FLAG_BYTE), "the video cannot be read: ");
  }

  void find_stream() {
    if ((file_->ctx_flags & AVFMTCTX_NOHEADER) != 0 && video_index() < 0) read_ahead_to_video();
    // Probing forgets a size that it refuses.
    for (const AVStream* stream : std::span(file_->streams, file_->nb_streams))
      if (stream->codecpar->width > 0 && stream->codecpar->height > 0)
        Frame::check_size(stream->codecpar->width, stream->codecpar->height);
    std::vector<AVDictionary*> limits(file_->nb_streams);
    for (AVDictionary*& limit : limits) av_dict_set_int(&limit, "max_pixels", Frame::kMaxPixels, 0);
    const int status = avformat_find_stream_info(file_.get(), limits.empty() ? nullptr : limits.data());
    for (AVDictionary*& limit : limits) av_dict_free(&limit);
    check(status, "the video cannot be read: ");
    const int index = video_index();
    if (index < 0) throw std::runtime_error("the file holds no video");
    stream_ = file_->streams[index];
    orientation_ = orientation_of(*stream_);
  }

  void decode_packet() {
    const Owned<AVPacket> packet = own(av_packet_alloc());
    const int status = av_read_frame(file_.get(), packet.get());
    if (status == AVERROR(EAGAIN)) return;  // MPEG-TS pauses in a long search for the next packet
    if (status < 0) return end(status);
    holes_.add_packet(*packet);
    if (avi_stamps_ && packet->stream_index == stream_->index) avi_stamps_->correct(*packet);
    const std::int64_t stamp = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    if (stamp != AV_NOPTS_VALUE)
      reached_s_ = std::max(reached_s_, (static_cast<double>(stamp) + packet->duration) *
                                            av_q2d(file_->streams[packet->stream_index]->time_base));
    if (packet->stream_index != stream_->index || packet->size == 0) return;
    if (failed_) lost_.insert(*std::exchange(failed_, std::nullopt));
    if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0 || holds_zeroed_sector(*packet, *stream_->codecpar) ||
        avcodec_send_packet(decoder_.get(), packet.get()) < 0) {
      failed_ = stamp;
      damaged_ = true;
      return;
    }
    receive_frames();
  }

  void receive_frames() {
    constexpr int kMostFailures = 16;  // a decoder that has failed may still hold good frames
    for (int failures = 0; failures < kMostFailures;) {
      const std::shared_ptr<AVFrame> frame = own(av_frame_alloc());
      const int status = avcodec_receive_frame(decoder_.get(), frame.get());
      if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
      if (status < 0) {
        if (++failures == 1) add_bad(AV_NOPTS_VALUE, kDamaged);
        continue;
      }
      const std::int64_t stamp = frame->best_effort_timestamp;
      // Frames leave the decoder in another order than their packets entered it.
      while (!lost_.empty() && *lost_.begin() < stamp)
        add_bad(lost_.extract(lost_.begin()).value(), kDamaged);
      if (is_damaged(*frame)) {
        lost_.erase(stamp);
        add_bad(stamp, kDamaged);
        continue;
      }
      add_missing_before(stamp);
      if (frame->key_frame != 0) damaged_ = false;
      ready_.push_back({time_of(stamp), damaged_,
                        [frame, turn = orientation_] { return imageio::upright(to_bgr(*frame), turn); }});
    }
  }

  void end(int status) {
    ended_ = true;
    const bool cut = failed_ || status != AVERROR_EOF || ends_early();
    if (cut) holes_ = {};
    avcodec_send_packet(decoder_.get(), nullptr);
    receive_frames();
    for (const std::int64_t stamp : lost_) add_bad(stamp, kDamaged);
    if (!cut) return;
    // One sample stands for all that is missing, the torn frame included.
    add_bad(AV_NOPTS_VALUE, status == AVERROR_EOF || status == AVERROR_INVALIDDATA
                                ? "the video is truncated"
                                : "the rest of the video cannot be read: " + error_text(status));
  }

  // Whether the container promised more than the file held.
  bool ends_early() const {
    const int last = avformat_index_get_entries_count(stream_) - 1;
    if (const AVIndexEntry* entry = avformat_index_get_entry(stream_, last);
        entry != nullptr && entry->pos + entry->size > avio_size(file_->pb))
      return true;
    constexpr double kSlackS = 0.1;
    const double tick_s = av_q2d(stream_->time_base);
    double promised_s = 0;
    if (avi_stamps_) promised_s = stream_->nb_frames * tick_s;
    if (av_match_name("matroska", file_->iformat->name) != 0 &&
        file_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM)
      promised_s = file_->duration * av_q2d(AV_TIME_BASE_Q);
    return reached_s_ + kSlackS + interval_ * tick_s < promised_s;
  }

  void add_missing_before(std::int64_t stamp) {
    for (const std::int64_t missing : holes_.missing_before(stamp)) add_failure(missing, "the frame is lost");
  }

  void add_bad(std::int64_t stamp, const std::string& cause) {
    add_missing_before(stamp);
    add_failure(stamp, cause);
  }

  void add_failure(std::int64_t stamp, const std::string& cause) {
    damaged_ = true;
    ready_.push_back({time_of(stamp), false, [cause]() -> cv::Mat { throw std::runtime_error(cause); }});
  }

  std::optional<double> time_of(std::int64_t stamp) {
    return timeline_ ? std::optional(timeline_->next(stamp)) : std::nullopt;
  }

  Owned<AVFormatContext> file_;
  Owned<AVCodecContext> decoder_;
  AVStream* stream_ = nullptr;
  imageio::Orientation orientation_;
  std::optional<Timeline> timeline_;
  Holes holes_;
  std::optional<AviStamps> avi_stamps_;
  std::int64_t interval_ = 1;  // the usual one between frames, in the stream's ticks
  std::deque<VideoFrame> ready_;
  std::multiset<std::int64_t> lost_;    // stamps of packets that gave no frame
  std::optional<std::int64_t> failed_;  // that of the latest packet, which may be where the file is cut
  double reached_s_ = 0;
  bool damaged_ = false;  // since the last key frame
  bool ended_ = false;
};

OREFLOW_SERVICE(Reader, Reader::kName, "Reads video files with FFmpeg");

}  // namespace
}  // namespace oreflow::video
