#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>
#include <libswscale/swscale.h>
}

#include <array>
#include <memory>
#include <stdexcept>
#include <string>

namespace oreflow::video {

struct Free {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVIOContext* stream) const { avio_close(stream); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
  void operator()(AVFormatContext* file) const {
    if (file->iformat != nullptr) return avformat_close_input(&file);
    avio_closep(&file->pb);
    avformat_free_context(file);
  }
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

template <class T>
Owned<T> own(T* made) {
  if (made == nullptr) throw std::bad_alloc();
  return Owned<T>(made);
}

inline std::string error_text(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(status, text.data(), text.size());
  return text.data();
}

inline void check(int status, const std::string& prefix = "") {
  if (status < 0) throw std::runtime_error(prefix + error_text(status));
}

class Options {
 public:
  Options(std::initializer_list<std::pair<const char*, std::string>> options) {
    for (const auto& [name, value] : options) set(name, value);
  }
  Options(const Options&) = delete;
  Options& operator=(const Options&) = delete;
  ~Options() { av_dict_free(&dictionary_); }

  void set(const char* name, const std::string& value) { av_dict_set(&dictionary_, name, value.c_str(), 0); }
  AVDictionary** get() { return &dictionary_; }

 private:
  AVDictionary* dictionary_ = nullptr;
};

// Failures are reported with their samples, so FFmpeg's own log would only repeat them.
inline void silence_log() {
  [[maybe_unused]] static const bool kDone = (av_log_set_level(AV_LOG_QUIET), true);
}

// So that a colon in a file's name is never taken for a protocol.
inline std::string file_url(const std::string& path) { return "file:" + path; }

}  // namespace oreflow::video
