#include "ffmpeg/picture.hpp"

#include <oreflow/frame.hpp>

namespace oreflow::video {
namespace {

class Converter {
 public:
  cv::Mat convert(const AVFrame& frame) {
    const Source source{frame.width, frame.height, frame.format, frame.colorspace, frame.color_range};
    if (!scaler_ || source != source_) prepare(source);
    // swscale's vector code writes whole blocks of pixels, and leaves out one that a row has no room for.
    constexpr int kBlock = 16;
    cv::Mat padded(frame.height, static_cast<int>(cv::alignSize(frame.width, kBlock)), CV_8UC3);
    const std::array<std::uint8_t*, 4> planes{padded.data};
    const std::array<int, 4> steps{static_cast<int>(padded.step)};
    check(sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, planes.data(), steps.data()));
    return padded.cols == frame.width ? padded : padded.colRange(0, frame.width).clone();
  }

 private:
  struct Source {
    int width;
    int height;
    int format;
    AVColorSpace matrix;
    AVColorRange range;
    bool operator==(const Source&) const = default;
  };

  void prepare(const Source& source) {
    scaler_.reset(sws_getContext(source.width, source.height, static_cast<AVPixelFormat>(source.format),
                                 source.width, source.height, AV_PIX_FMT_BGR24, SWS_BILINEAR, nullptr,
                                 nullptr, nullptr));
    if (!scaler_) throw std::runtime_error("the video's pixel format is not supported");
    source_ = source;
    int* table = nullptr;
    int full_range = 0;  // as the pixel format implies
    int unused = 0;
    sws_getColorspaceDetails(scaler_.get(), &table, &full_range, &table, &unused, &unused, &unused, &unused);
    if (source.range == AVCOL_RANGE_JPEG) full_range = 1;
    const int* matrix = sws_getCoefficients(source.matrix);
    constexpr int kUnchanged = 1 << 16;
    sws_setColorspaceDetails(scaler_.get(), matrix, full_range, matrix, 1, 0, kUnchanged, kUnchanged);
  }

  Source source_{};
  Owned<SwsContext> scaler_;
};

}  // namespace

Owned<AVCodecContext> open_decoder(const AVStream& stream) {
  const AVCodecParameters& coding = *stream.codecpar;
  if (coding.width > 0) Frame::check_size(coding.width, coding.height);
  const AVCodec* codec = avcodec_find_decoder(coding.codec_id);
  if (codec == nullptr) throw std::runtime_error("the video's codec is not supported");
  Owned<AVCodecContext> decoder = own(avcodec_alloc_context3(codec));
  check(avcodec_parameters_to_context(decoder.get(), &coding));
  decoder->pkt_timebase = stream.time_base;
  decoder->max_pixels = Frame::kMaxPixels;
  decoder->thread_count = 1;  // with more, what is concealed depends on timing
  // Motion JPEG's decoder otherwise passes a half-decoded picture as good.
  if (coding.codec_id == AV_CODEC_ID_MJPEG) decoder->err_recognition |= AV_EF_EXPLODE;
  check(avcodec_open2(decoder.get(), codec, nullptr), "the video cannot be decoded: ");
  return decoder;
}

bool is_damaged(const AVFrame& frame) {
  return frame.decode_error_flags != 0 || (frame.flags & AV_FRAME_FLAG_CORRUPT) != 0;
}

imageio::Orientation orientation_of(const AVStream& stream) {
  std::size_t size = 0;
  const auto* matrix = reinterpret_cast<const std::int32_t*>(
      av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, &size));
  if (matrix == nullptr || size < 9 * sizeof(*matrix)) return {};
  // It shows (x, y) at (a x + c y, b x + d y).
  const double a = matrix[0];
  const double b = matrix[1];
  const double c = matrix[3];
  const double d = matrix[4];
  const bool transpose = std::abs(b) > std::abs(a);
  return {.transpose = transpose, .mirror_x = (transpose ? c : a) < 0, .mirror_y = (transpose ? b : d) < 0};
}

cv::Mat to_bgr(const AVFrame& frame) {
  Frame::check_size(frame.width, frame.height);
  thread_local Converter converter;
  return converter.convert(frame);
}

}  // namespace oreflow::video
