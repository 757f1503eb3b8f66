#include <cmath>

#include "ffmpeg/ffmpeg.hpp"
#include "imageio/services.hpp"

namespace oreflow::video {
namespace {

constexpr AVRational kTickS{1, 60000};  // whole ticks at the usual rates, and within MPEG-4's limit
constexpr double kLoneFrameS = 1;
constexpr int kFramesPerKeyFrame = 50;

// H.264 in 4:2:0, which any player shows. A frame is held until the next one tells its duration.
class Writer : public imageio::VideoWriter {
 public:
  void open(const std::string& path, const std::string& extension, bool streamed) override {
    silence_log();
    AVFormatContext* file = nullptr;
    const std::string sample_name = extension == ".m4v" ? "video.mp4" : "video" + extension;
    check(avformat_alloc_output_context2(&file, nullptr, nullptr, sample_name.c_str()));
    file_.reset(file);
    file_->flags |= AVFMT_FLAG_BITEXACT;  // no random identifiers
    check(avio_open(&file_->pb, file_url(path).c_str(), AVIO_FLAG_WRITE));
    streamed_ = streamed;
  }

  void write(const cv::Mat& bgr, double time_s) override {
    if (held_) encode_held(time_s - held_time_s_);
    held_ = to_yuv(bgr);
    held_time_s_ = time_s;
  }

  void close() override {
    if (!held_) return;
    encode_held(duration_s_);
    encode(nullptr);
    check(av_write_trailer(file_.get()));
    avio_flush(file_->pb);
    check(file_->pb->error);
    check(avio_closep(&file_->pb));
  }

 private:
  Owned<AVFrame> to_yuv(const cv::Mat& bgr) {
    Owned<AVFrame> frame = own(av_frame_alloc());
    frame->width = bgr.cols;
    frame->height = bgr.rows;
    frame->format = AV_PIX_FMT_YUV420P;
    check(av_frame_get_buffer(frame.get(), 0));
    if (!scaler_)
      scaler_ =
          own(sws_getContext(bgr.cols, bgr.rows, AV_PIX_FMT_BGR24, bgr.cols, bgr.rows, AV_PIX_FMT_YUV420P,
                             SWS_BILINEAR | SWS_ACCURATE_RND, nullptr, nullptr, nullptr));
    // swscale reads a few bytes beyond the last pixel.
    input_.create(bgr.rows + 8, bgr.cols, CV_8UC3);
    bgr.copyTo(input_.rowRange(0, bgr.rows));
    const std::array<const std::uint8_t*, 4> planes{input_.data};
    const std::array<int, 4> steps{static_cast<int>(input_.step)};
    check(sws_scale(scaler_.get(), planes.data(), steps.data(), 0, bgr.rows, frame->data, frame->linesize));
    return frame;
  }

  void open_encoder() {
    const AVCodec* codec = avcodec_find_encoder_by_name("libx264");
    if (codec == nullptr) throw std::runtime_error("this FFmpeg has no H.264 encoder (libx264)");
    encoder_ = own(avcodec_alloc_context3(codec));
    encoder_->width = held_->width;
    encoder_->height = held_->height;
    encoder_->pix_fmt = AV_PIX_FMT_YUV420P;
    encoder_->colorspace = AVCOL_SPC_SMPTE170M;  // what swscale makes
    encoder_->color_range = AVCOL_RANGE_MPEG;
    encoder_->framerate = av_d2q(1 / duration_s_, 60000);
    // AVI knows only multiples of one interval.
    const bool has_one_rate = av_match_name("avi", file_->oformat->name) != 0;
    encoder_->time_base = has_one_rate ? av_inv_q(encoder_->framerate) : kTickS;
    encoder_->gop_size = kFramesPerKeyFrame;
    encoder_->thread_count = 1;  // so that the bytes do not depend on the machine
    if ((file_->oformat->flags & AVFMT_GLOBALHEADER) != 0) encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    AVDictionary* options = nullptr;
    av_dict_parse_string(&options, "preset=superfast,tune=zerolatency,crf=23", "=", ",", 0);
    const int status = avcodec_open2(encoder_.get(), codec, &options);
    av_dict_free(&options);
    check(status, "the encoder does not start: ");
  }

  void write_header() {
    stream_ = avformat_new_stream(file_.get(), nullptr);
    if (stream_ == nullptr) throw std::bad_alloc();
    check(avcodec_parameters_from_context(stream_->codecpar, encoder_.get()));
    stream_->time_base = encoder_->time_base;
    stream_->avg_frame_rate = encoder_->framerate;
    file_->flush_packets = streamed_ ? 1 : 0;
    AVDictionary* options = nullptr;
    if (streamed_) av_dict_set(&options, "movflags", "frag_keyframe+empty_moov", 0);
    const int status = avformat_write_header(file_.get(), &options);
    av_dict_free(&options);
    check(status);
  }

  void encode_held(double duration_s) {
    duration_s_ = duration_s;
    if (!encoder_) {
      open_encoder();
      write_header();
    }
    held_->pts = next_tick_ = std::max(ticks(held_time_s_), next_tick_);
    ++next_tick_;
    encode(held_.get());
  }

  // Tuned for zero latency, the encoder gives each frame's packet at once.
  void encode(const AVFrame* frame) {
    check(avcodec_send_frame(encoder_.get(), frame));
    const Owned<AVPacket> packet = own(av_packet_alloc());
    while (true) {
      const int status = avcodec_receive_packet(encoder_.get(), packet.get());
      if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
      check(status);
      packet->duration = std::max<std::int64_t>(ticks(duration_s_), 1);
      av_packet_rescale_ts(packet.get(), encoder_->time_base, stream_->time_base);
      check(av_write_frame(file_.get(), packet.get()));
    }
  }

  std::int64_t ticks(double time_s) const { return std::llround(time_s / av_q2d(encoder_->time_base)); }

  Owned<AVFormatContext> file_;
  Owned<AVCodecContext> encoder_;
  Owned<SwsContext> scaler_;
  AVStream* stream_ = nullptr;
  cv::Mat input_;
  Owned<AVFrame> held_;
  double held_time_s_ = 0;
  double duration_s_ = kLoneFrameS;
  std::int64_t next_tick_ = 0;
  bool streamed_ = false;
};

OREFLOW_SERVICE(Writer, Writer::kName, "Writes H.264 video with FFmpeg");

}  // namespace
}  // namespace oreflow::video
