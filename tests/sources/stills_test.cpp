#include <libdeflate.h>
#include <turbojpeg.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <oreflow/gray_first.hpp>

#include "imageio/jpeg.hpp"
#include "imageio/plain_png.hpp"
#include "sources/reading.hpp"
#include "support/footage.hpp"

namespace oreflow::testing {
namespace {

using ::testing::HasSubstr;
using namespace std::string_literals;

cv::Mat noise(int type, cv::Size size = {67, 45}) {
  cv::Mat picture(size, type);
  cv::RNG(7).fill(picture, cv::RNG::UNIFORM, 0, CV_MAT_DEPTH(type) == CV_16U ? 65536 : 256);
  return picture;
}

std::string encoded(const std::string& extension, const cv::Mat& picture,
                    const std::vector<int>& options = {}) {
  std::vector<uchar> bytes;
  cv::imencode(extension, picture, bytes, options);
  return {bytes.begin(), bytes.end()};
}

Read read_one(const std::string& content, const std::string& params = "") {
  const Scratch scratch;
  write_file(scratch / "frame.jpg", content);  // whatever its format: the content decides
  return read_all(scratch.path(), params).at(0);
}

void expect_as_opencv(const std::string& content, double tolerance = 0) {
  const Read read = read_one(content);
  const cv::Mat expected = cv::imdecode(std::vector<uchar>(content.begin(), content.end()), cv::IMREAD_COLOR);
  ASSERT_EQ(read.error, "");
  ASSERT_EQ(read.bgr.size(), expected.size());
  EXPECT_LE(cv::norm(read.bgr, expected, cv::NORM_INF), tolerance);
}

TEST(Stills, EqualOpenCvsPixels) {
  for (const cv::Size size : {cv::Size(67, 45), cv::Size(1, 1)}) {
    for (const char* extension : {".jpg", ".png", ".tif", ".bmp", ".webp", ".pnm"}) {
      SCOPED_TRACE(extension);
      for (const int type : {CV_8UC1, CV_8UC3})
        if (extension != ".webp"s || size.width > 1) expect_as_opencv(encoded(extension, noise(type, size)));
    }
    for (const int type : {CV_8UC4, CV_16UC1, CV_16UC3, CV_16UC4})
      expect_as_opencv(encoded(".png", noise(type, size)));
  }
  expect_as_opencv(encoded(".jpg", noise(CV_8UC3), {cv::IMWRITE_JPEG_PROGRESSIVE, 1}));
  expect_as_opencv(encoded(".png", noise(CV_8UC1) > 128, {cv::IMWRITE_PNG_BILEVEL, 1}));
  expect_as_opencv(encoded(".webp", noise(CV_8UC3), {cv::IMWRITE_WEBP_QUALITY, 80}));
  expect_as_opencv(encoded(".webp", noise(CV_8UC4), {cv::IMWRITE_WEBP_QUALITY, 80}));
  expect_as_opencv(encoded(".tif", noise(CV_16UC3)), 1);
}

std::string big_endian(std::uint32_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
          static_cast<char>(number)};
}

std::string png_of(cv::Size size, char colour_type, const cv::Mat& filtered_rows) {
  const auto chunk = [](const std::string& body) {
    return big_endian(body.size() - 4) + body + big_endian(libdeflate_crc32(0, body.data(), body.size()));
  };
  std::string packed(2 * filtered_rows.total() + 100, '\0');
  libdeflate_compressor* packer = libdeflate_alloc_compressor(1);
  packed.resize(libdeflate_zlib_compress(packer, filtered_rows.data, filtered_rows.total(), packed.data(),
                                         packed.size()));
  libdeflate_free_compressor(packer);
  return "\x89PNG\r\n\x1A\n" +
         chunk("IHDR" + big_endian(size.width) + big_endian(size.height) + '\x08' + colour_type + "\0\0\0"s) +
         chunk("IDAT" + packed.substr(0, 5)) + chunk("IDAT" + packed.substr(5)) + chunk("IEND");
}

TEST(Stills, PlainPngsEqualOpenCvsWithEveryFilter) {
  for (const auto& [colour_type, channels] : {std::pair(0, 1), std::pair(2, 3), std::pair(6, 4)}) {
    for (int width = 3; width < 200; width += 37) {
      cv::Mat rows = noise(CV_8UC1, {1 + width * channels, 60});
      if (width % 2 == 0) rows &= 3;  // small steps make ties for Paeth's rule
      for (int y = 0; y < rows.rows; ++y) rows.at<uchar>(y, 0) = (y / 2 + width) % 5;
      const std::string png = png_of({width, rows.rows}, static_cast<char>(colour_type), rows);
      const imageio::Bytes bytes(reinterpret_cast<const std::uint8_t*>(png.data()), png.size());
      EXPECT_FALSE(imageio::decode_plain_png(bytes, {width, rows.rows}, channels).empty());
      expect_as_opencv(png);
      EXPECT_NE(read_one(png_of({width, rows.rows + 1}, static_cast<char>(colour_type), rows)).error, "");
      rows.at<uchar>(7, 0) = 5;
      EXPECT_NE(read_one(png_of({width, rows.rows}, static_cast<char>(colour_type), rows)).error, "");
    }
  }
}

TEST(Stills, RealFramesEqualOpenCvs) {
  SKIP_WITHOUT_SHARED_DATA();
  Harness source("source.frames", "{uri: " + quoted(shared_data("grades")) + "}");
  for (int i = 0; i < 12; ++i) {
    const cv::Mat bgr = source.read()->get<Frame>().bgr();
    EXPECT_EQ(cv::norm(bgr, cv::imread(shared_data("grades/" + source.sample.source)), cv::NORM_INF), 0);
  }
}

TEST(Stills, JpegPlanesGiveOpenCvsGreyColoursAndMean) {
  for (const cv::Size size :
       {cv::Size(6, 1), cv::Size(18, 2), cv::Size(64, 33), cv::Size(202, 150), cv::Size(4200, 16)})
    for (const int progressive : {0, 1}) {
      cv::Mat colours;  // patches strong enough to be clipped
      cv::resize(noise(CV_8UC3, {size.width / 3, size.height / 3 + 1}), colours, size, 0, 0,
                 cv::INTER_NEAREST);
      std::vector<uchar> jpeg;
      cv::imencode(".jpg", colours * 2 - cv::Scalar::all(100), jpeg,
                   {cv::IMWRITE_JPEG_PROGRESSIVE, progressive});
      const Frame expected(cv::imdecode(jpeg, cv::IMREAD_COLOR));
      for_each_instruction_set([&] {
        const Frame frame = imageio::decode_jpeg_frame(jpeg);
        const cv::Rect box(1, 0, 4, 1);
        EXPECT_EQ(cv::norm(frame.within(box).bgr(), expected.bgr()(box)), 0) << size;
        EXPECT_FALSE(known_mean_bgr(frame.within(box)));
        EXPECT_EQ(cv::norm(frame.gray(), expected.gray()), 0) << size;
        EXPECT_EQ(cv::norm(frame.bgr(), expected.bgr()), 0) << size;
        EXPECT_LT(cv::norm(cv::Scalar(known_mean_bgr(frame).value()) - cv::mean(expected.bgr())), 1e-9)
            << size;
      });
    }
}

TEST(Stills, ConvertCmyk) {
  const cv::Mat inks = noise(CV_8UC4);
  std::vector<uchar> jpeg(tjBufSize(inks.cols, inks.rows, TJSAMP_444) * 2);
  uchar* data = jpeg.data();
  unsigned long size = jpeg.size();
  void* encoder = tjInitCompress();
  EXPECT_EQ(tjCompress2(encoder, inks.data, inks.cols, 0, inks.rows, TJPF_CMYK, &data, &size, TJSAMP_444, 80,
                        TJFLAG_NOREALLOC),
            0);
  tjDestroy(encoder);
  expect_as_opencv({data, data + size}, 2);  // OpenCV divides by 256
}

TEST(Stills, FollowEveryExifOrientation) {
  for (char code = 0; code <= 9; ++code) {
    SCOPED_TRACE(int{code});
    const std::string exif = "\xFF\xE1\0\x22"s + "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s +
                             code + "\0\0\0\0\0\0"s;
    const std::string jpeg = encoded(".jpg", noise(CV_8UC3)).insert(2, exif);
    expect_as_opencv(jpeg);
    EXPECT_EQ(read_one(jpeg).bgr.cols, code >= 5 && code <= 8 ? 45 : 67);
  }
}

TEST(Stills, FollowExifInWebp) {
  const cv::Mat picture = noise(CV_8UC3);
  std::string webp = encoded(".webp", picture);
  webp += "EXIF\x1A\0\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s;
  for (int i = 0; i < 4; ++i) webp[4 + i] = static_cast<char>((webp.size() - 8) >> (8 * i));
  cv::Mat turned;
  cv::rotate(picture, turned, cv::ROTATE_90_CLOCKWISE);
  EXPECT_EQ(cv::norm(read_one(webp).bgr, turned), 0);
}

TEST(Stills, ScaleByTheCamerasBitDepth) {
  const std::string png = encoded(".png", (cv::Mat_<std::uint16_t>(1, 3) << 0, 2048, 4095));
  const cv::Mat bgr = read_one(png, "bit_depth: 12").bgr;
  EXPECT_EQ(bgr.at<cv::Vec3b>(0)[0], 0);
  EXPECT_EQ(bgr.at<cv::Vec3b>(1)[0], 128);
  EXPECT_EQ(bgr.at<cv::Vec3b>(2)[0], 255);

  const Scratch scratch;
  for (const char* name : {"1.png", "2.png"}) write_file(scratch / name, png);
  Harness source("source.frames", "{uri: " + quoted(scratch.path()) + "}");
  read_all(source);
  EXPECT_THAT(source.host.messages, ::testing::ElementsAre(HasSubstr("bit_depth")));
}

TEST(Stills, AreBadWhereverTheyAreCut) {
  for (const std::string& whole :
       {encoded(".jpg", noise(CV_8UC3, {68, 45})), encoded(".jpg", noise(CV_8UC3)),
        encoded(".jpg", noise(CV_8UC3), {cv::IMWRITE_JPEG_PROGRESSIVE, 1}), encoded(".png", noise(CV_8UC3))})
    for (std::size_t size = 0; size < whole.size(); size += 1 + size / 8)
      EXPECT_THAT(read_one(whole.substr(0, size)).error, HasSubstr("frame.jpg: ")) << size;
  ::testing::internal::CaptureStderr();
  for (const char* extension : {".tif", ".bmp", ".webp", ".ppm"})
    for (const std::size_t size : {5, 16, 900})
      EXPECT_NE(read_one(encoded(extension, noise(CV_8UC3)).substr(0, size)).error, "") << extension;
  std::cerr << "another's line" << '\n';
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "another's line\n");
}

TEST(Stills, CannotHideTheirSizeFromTheCheck) {
  EXPECT_THAT(read_one("P5 16000#60000\n1 255\n").error, HasSubstr("header is damaged"));
  const std::string sizes_elsewhere =
      "II*\0\x08\0\0\0\x02\0\0\x01\x10\0\x01\0\0\0\x26\0\0\0\x01\x01\x10\0\x01\0\0\0\x26\0\0\0"
      "\0\0\0\0\x30\x75\0\0\0\0\0\0"s;
  EXPECT_THAT(read_one(sizes_elsewhere).error, HasSubstr("size is not stated"));
}

TEST(Stills, HarmlessJpegWarningsHideNothing) {
  std::string jpeg = encoded(".jpg", noise(CV_8UC3));
  const cv::Mat clean = read_one(jpeg).bgr;
  jpeg.insert(jpeg.size() - 2, std::string(300, '\0'));
  jpeg.insert(jpeg.find("\xFF\xDB"), "junk");
  EXPECT_EQ(cv::norm(read_one(jpeg).bgr, clean, cv::NORM_INF), 0);
  EXPECT_THAT(read_one(jpeg.substr(0, jpeg.size() / 2)).error, HasSubstr("truncated"));
  EXPECT_NE(read_one(jpeg.substr(0, jpeg.size() / 2) + "\xFF\xD9").error, "");
}

TEST(Stills, DamageInsideIsFound) {
  std::string jpeg = encoded(".jpg", noise(CV_8UC3));
  EXPECT_NE(read_one(jpeg.insert(1000, jpeg.substr(1500, 800))).error, "");
  std::string png = encoded(".png", noise(CV_8UC1));
  png[png.size() - 100] ^= 1;
  EXPECT_NE(read_one(png).error, "");
}

TEST(Stills, PastTheSizeLimitAreRefusedFromTheirHeaders) {
  const MemoryCap cap;
  std::string jpeg = encoded(".jpg", noise(CV_8UC3));
  jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\xEA\x60\xEA\x60");
  EXPECT_THAT(read_one(jpeg).error, HasSubstr("60000x60000 is past the limit"));
  EXPECT_THAT(read_one("P5 # 2 2\n30000 20000 255\n").error, HasSubstr("30000x20000 is past the limit"));
  for (const std::string& header :
       {png_of({60000, 60000}, 2, noise(CV_8UC1)), "P6 60000 60000 255\n"s,
        "BM"s + std::string(12, '\0') + "\x28\0\0\0\x60\xEA\0\0\x60\xEA\0\0"s,
        "II*\0\x08\0\0\0\x02\0\0\x01\x04\0\x01\0\0\0\x60\xEA\0\0\x01\x01\x04\0\x01\0\0\0\x60\xEA\0\0"s,
        "RIFF\x16\0\0\0WEBPVP8X\x0A\0\0\0\0\0\0\0\x5F\xEA\0\x5F\xEA\0"s})
    EXPECT_THAT(read_one(header).error, HasSubstr("60000x60000 is past the limit")) << header.substr(0, 4);
  for (const char* extension : {".png", ".tif", ".bmp"})
    EXPECT_THAT(read_one(encoded(extension, noise(CV_8UC1, {16385, 2}))).error,
                HasSubstr("16385x2 is past the limit"));
}

}  // namespace
}  // namespace oreflow::testing
