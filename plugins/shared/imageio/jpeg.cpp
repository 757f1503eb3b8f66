// Decoding uses libjpeg-turbo's libjpeg interface: the TurboJPEG one reports only a file's first
// warning, so a harmless one would hide a truncation.
#include "imageio/jpeg.hpp"

#include <csetjmp>
#include <cstdio>
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on
#include <turbojpeg.h>

#include <array>
#include <memory>
#include <opencv2/core.hpp>
#include <oreflow/frame.hpp>

#include "imageio/orientation.hpp"

namespace oreflow::imageio {
namespace {

constexpr int kMostScans = 500;  // each scan of a progressive file costs a pass over the picture

class Decoder {
 public:
  Decoder() {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = fail;
    errors_.emit_message = [](j_common_ptr common, int level) {
      if (level < 0 && !of(common).warning_is_harmless()) fail(common);
    };
    progress_.progress_monitor = [](j_common_ptr common) {
      if (of(common).info_.input_scan_number > kMostScans) ERREXIT1(common, JERR_BAD_SCAN_SCRIPT, kMostScans);
    };
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { jpeg_destroy_decompress(&info_); }

  cv::Mat decode(Bytes content) {
    // The jump skips no destructors: all that has one is a member.
    if (setjmp(on_failure_) != 0) throw std::runtime_error(cause());
    jpeg_create_decompress(&info_);
    info_.progress = &progress_;
    jpeg_mem_src(&info_, content.data(), content.size());
    jpeg_save_markers(&info_, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&info_, TRUE);
    Frame::check_size(info_.image_width, info_.image_height);
    const Orientation turn = orientation();
    if (info_.num_components == 3) info_.out_color_space = JCS_EXT_BGR;
    jpeg_start_decompress(&info_);
    picture_.create(info_.output_height, info_.output_width, CV_8UC(info_.output_components));
    rows_.resize(picture_.rows);
    for (int y = 0; y < picture_.rows; ++y) rows_[y] = picture_.ptr(y);
    while (info_.output_scanline < info_.output_height)
      jpeg_read_scanlines(&info_, &rows_[info_.output_scanline], info_.output_height - info_.output_scanline);
    jpeg_finish_decompress(&info_);
    return upright(picture_.channels() == 4 ? from_cmyk(picture_) : picture_, turn);
  }

 private:
  static Decoder& of(j_common_ptr common) { return *static_cast<Decoder*>(common->client_data); }
  static void fail(j_common_ptr common) { std::longjmp(of(common).on_failure_, 1); }

  // Inks are stored inverted, as Adobe's programs do.
  static cv::Mat from_cmyk(const cv::Mat& cmyk) {
    std::array<cv::Mat, 4> inks;
    cv::split(cmyk, inks.data());
    const auto light = [&](int ink) { return cv::Mat(inks[ink].mul(inks[3], 1.0 / 255)); };
    cv::Mat bgr;
    cv::merge(std::vector{light(2), light(1), light(0)}, bgr);
    return bgr;
  }

  bool warning_is_harmless() const {
    const int code = errors_.msg_code;
    if (code == JWRN_EXTRANEOUS_DATA) return !left_picture_data_over();
    return code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
  }

  // Cameras pad their scans. But where much varied data is left over, the decoder lost its step.
  bool left_picture_data_over() const {
    constexpr int kMostStrayBytes = 64;
    if (info_.input_scan_number == 0 || errors_.msg_parm.i[0] <= kMostStrayBytes) return false;
    const JOCTET* end = info_.src->next_input_byte;
    return std::count(end - kMostStrayBytes, end, end[-1]) < kMostStrayBytes / 2;
  }

  std::string cause() {
    if (errors_.msg_code == JWRN_JPEG_EOF) return "the JPEG is truncated";
    std::array<char, JMSG_LENGTH_MAX> text{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), text.data());
    return std::string("the JPEG cannot be decoded: ") + text.data();
  }

  Orientation orientation() const {
    constexpr std::array<std::uint8_t, 6> kExif{'E', 'x', 'i', 'f', 0, 0};
    for (auto* marker = info_.marker_list; marker != nullptr; marker = marker->next) {
      const Bytes block(marker->data, marker->data_length);
      if (block.size() > kExif.size() && std::equal(kExif.begin(), kExif.end(), block.begin()))
        return exif_orientation(block.subspan(kExif.size()));
    }
    return {};
  }

  jpeg_decompress_struct info_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf on_failure_{};
  cv::Mat picture_;
  std::vector<JSAMPROW> rows_;
};

}  // namespace

cv::Mat decode_jpeg(Bytes content) { return Decoder().decode(content); }

std::string encode_jpeg(const cv::Mat& bgr, int quality) {
  const std::unique_ptr<void, decltype(&tjDestroy)> encoder(tjInitCompress(), tjDestroy);
  unsigned char* data = nullptr;
  unsigned long size = 0;
  // Full colour resolution keeps outlines of one pixel sharp.
  const int status = tjCompress2(encoder.get(), bgr.data, bgr.cols, static_cast<int>(bgr.step), bgr.rows,
                                 TJPF_BGR, &data, &size, TJSAMP_444, quality, 0);
  const std::unique_ptr<unsigned char, decltype(&tjFree)> owner(data, tjFree);
  if (status != 0) throw std::runtime_error(tjGetErrorStr2(encoder.get()));
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace oreflow::imageio
