#include "video/recorder.hpp"

#include <cstring>

#include "ffmpeg/ffmpeg.hpp"

extern "C" {
#include <libavutil/display.h>
}

namespace oreflow::testing {
namespace {

using namespace video;

Owned<AVCodecContext> open_encoder(const Recording& recording, const AVOutputFormat& container) {
  const AVCodec* codec = avcodec_find_encoder_by_name(recording.encoder);
  auto encoder = own(avcodec_alloc_context3(codec));
  encoder->width = 96;
  encoder->height = 64;
  encoder->pix_fmt = codec->pix_fmts[0];
  encoder->time_base = {recording.tick_ms, 1000};
  encoder->framerate = {25, 1};
  if ((container.flags & AVFMT_GLOBALHEADER) != 0) encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  AVDictionary* options = nullptr;
  av_dict_parse_string(&options, recording.options, "=", ",", 0);
  check(avcodec_open2(encoder.get(), codec, &options));
  av_dict_free(&options);
  return encoder;
}

Owned<AVFrame> paint(const Recording& recording, const AVCodecContext& encoder, int number) {
  auto frame = own(av_frame_alloc());
  frame->width = encoder.width;
  frame->height = encoder.height;
  frame->format = encoder.pix_fmt;
  frame->pts = recording.times_ms[number] / recording.tick_ms;
  check(av_frame_get_buffer(frame.get(), 0));
  for (int y = 0; y < frame->height; ++y)
    for (int x = 0; x < frame->width; ++x)
      frame->data[0][y * frame->linesize[0] + x] = recording.luma(number, x, y);
  for (const int plane : {1, 2})
    std::memset(frame->data[plane], recording.chroma[plane - 1], frame->linesize[plane] * frame->height / 2);
  return frame;
}

}  // namespace

void record(const std::filesystem::path& path, const Recording& recording) {
  silence_log();
  AVFormatContext* made = nullptr;
  check(avformat_alloc_output_context2(&made, nullptr, nullptr, file_url(path).c_str()));
  const auto file = own(made);
  const auto encoder = open_encoder(recording, *file->oformat);
  AVStream* stream = avformat_new_stream(file.get(), nullptr);
  check(avcodec_parameters_from_context(stream->codecpar, encoder.get()));
  stream->time_base = encoder->time_base;
  if (recording.clockwise_deg != 0)
    av_display_rotation_set(
        reinterpret_cast<std::int32_t*>(av_stream_new_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, 36)),
        recording.clockwise_deg);
  check(avio_open(&file->pb, file->url, AVIO_FLAG_WRITE));
  AVDictionary* options = nullptr;
  av_dict_set(&options, "movflags", "faststart", 0);
  check(avformat_write_header(file.get(), &options));
  av_dict_free(&options);
  const auto packet = own(av_packet_alloc());
  const int count = static_cast<int>(recording.times_ms.size());
  for (int number = 0; number <= count; ++number) {
    check(avcodec_send_frame(encoder.get(),
                             number < count ? paint(recording, *encoder, number).get() : nullptr));
    while (avcodec_receive_packet(encoder.get(), packet.get()) == 0) {
      packet->duration = 40 / recording.tick_ms;
      av_packet_rescale_ts(packet.get(), encoder->time_base, stream->time_base);
      check(av_write_frame(file.get(), packet.get()));
    }
  }
  check(av_write_trailer(file.get()));
}

}  // namespace oreflow::testing
