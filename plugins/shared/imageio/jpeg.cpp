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

#include "imageio/jpeg_planes.hpp"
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

  // The jump skips no destructors: all that has one is a member.
  void decode(Bytes content, bool prefer_planes) {
    if (setjmp(on_failure_) != 0) throw std::runtime_error(cause());
    jpeg_create_decompress(&info_);
    info_.progress = &progress_;
    jpeg_mem_src(&info_, content.data(), content.size());
    jpeg_save_markers(&info_, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&info_, TRUE);
    Frame::check_size(info_.image_width, info_.image_height);
    turn_ = orientation();
    if (prefer_planes && suits_planes())
      read_planes();
    else
      read_pixels();
    jpeg_finish_decompress(&info_);
  }

  cv::Mat picture() const {
    return upright(picture_.channels() == 4 ? from_cmyk(picture_) : picture_, turn_);
  }

  Frame frame() const {
    if (!picture_.empty()) return Frame(picture());
    const cv::Rect whole(0, 0, info_.image_width, info_.image_height);
    const cv::Rect half(0, 0, whole.width / 2, (whole.height + 1) / 2);
    return frame_of(gray_first({planes_[0](whole), planes_[1](half), planes_[2](half)}));
  }

 private:
  bool suits_planes() const {
    const auto sampled = [&](int component, int factor) {
      return info_.comp_info[component].h_samp_factor == factor &&
             info_.comp_info[component].v_samp_factor == factor;
    };
    return info_.jpeg_color_space == JCS_YCbCr && sampled(0, 2) && sampled(1, 1) && sampled(2, 1) &&
           info_.image_width % 2 == 0 && info_.image_width >= 6 && !turn_.transpose && !turn_.mirror_x &&
           !turn_.mirror_y;
  }

  void read_pixels() {
    if (info_.num_components == 3) info_.out_color_space = JCS_EXT_BGR;
    jpeg_start_decompress(&info_);
    picture_.create(info_.output_height, info_.output_width, CV_8UC(info_.output_components));
    rows_.resize(picture_.rows);
    for (int y = 0; y < picture_.rows; ++y) rows_[y] = picture_.ptr(y);
    while (info_.output_scanline < info_.output_height)
      jpeg_read_scanlines(&info_, &rows_[info_.output_scanline], info_.output_height - info_.output_scanline);
  }

  // libjpeg writes whole blocks, a band of 16 rows at a time.
  void read_planes() {
    constexpr int kBand = 2 * DCTSIZE;
    info_.raw_data_out = TRUE;
    jpeg_start_decompress(&info_);
    std::array<std::array<JSAMPROW, kBand>, 3> rows{};
    std::array<JSAMPARRAY, 3> bands{rows[0].data(), rows[1].data(), rows[2].data()};
    const auto band_rows = [](int component) { return component == 0 ? kBand : DCTSIZE; };
    for (int component = 0; component < 3; ++component)
      planes_[component].create(
          info_.total_iMCU_rows * band_rows(component),
          info_.comp_info[component].width_in_blocks * DCTSIZE + JpegPlanes::kSpareBytes, CV_8U);
    for (int band = 0; info_.output_scanline < info_.output_height; ++band) {
      for (int component = 0; component < 3; ++component)
        for (int y = 0; y < band_rows(component); ++y)
          rows[component][y] = planes_[component].ptr(band * band_rows(component) + y);
      jpeg_read_raw_data(&info_, bands.data(), kBand);
    }
  }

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
  Orientation turn_;
  cv::Mat picture_;
  std::array<cv::Mat, 3> planes_;  // in its place
  std::vector<JSAMPROW> rows_;
};

}  // namespace

cv::Mat decode_jpeg(Bytes content) {
  Decoder decoder;
  decoder.decode(content, false);
  return decoder.picture();
}

Frame decode_jpeg_frame(Bytes content) {
  Decoder decoder;
  decoder.decode(content, true);
  return decoder.frame();
}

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
