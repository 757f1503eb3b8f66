#include "../../plugins/video/jpeg_stream.hpp"

#include <gtest/gtest.h>

#include <opencv2/core.hpp>
#include <random>

#include "imageio/jpeg.hpp"

namespace oreflow::testing {
namespace {

using namespace std::string_literals;

TEST(JpegStream, FindsEachPictureHoweverTheBytesArrive) {
  cv::Mat noise(48, 64, CV_8UC3);
  cv::randu(noise, 0, 256);
  const std::string plain = imageio::encode_jpeg(noise, 90);
  const std::string with_thumbnail = "\xFF\xD8\xFF\xE1\x00\x08\xFF\xD8\xFF\x01\xFF\xD9"s + plain.substr(2);
  const std::string torn = plain.substr(0, plain.size() / 2);
  const std::string bytes = "--b\r\nX-Timestamp: 12.5\r\nContent-Length: 1\r\n\r\n" + plain +
                            "\r\n--b\r\n\r\n" + with_thumbnail + torn + plain;
  for (int seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    video::JpegStream stream;
    std::vector<video::JpegStream::Part> parts;
    for (std::size_t sent = 0; sent < bytes.size();) {
      const std::size_t count = 1 + random() % (1 + seed * seed);
      stream.add(std::string_view(bytes).substr(sent, count));
      sent += count;
      while (const auto part = stream.take()) parts.push_back(*part);
    }
    ASSERT_EQ(parts.size(), 4U) << seed;
    EXPECT_TRUE(parts[0].jpeg == plain && parts[1].jpeg == with_thumbnail && parts[2].jpeg == torn &&
                parts[3].jpeg == plain)
        << seed;
    EXPECT_EQ(parts[0].time_s, 12.5);
    EXPECT_EQ(parts[1].time_s, std::nullopt);
  }
}

TEST(JpegStream, RefusesAPictureWithoutEnd) {
  video::JpegStream stream;
  stream.add("\xFF\xD8\xFF\x01" + std::string(video::JpegStream::kMostBytes, 'x'));
  EXPECT_FALSE(stream.take());
  EXPECT_THROW(stream.add("x"), std::runtime_error);
}

}  // namespace
}  // namespace oreflow::testing
