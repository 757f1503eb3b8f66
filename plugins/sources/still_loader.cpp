#include "still_loader.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <opencv2/core.hpp>
#include <oreflow/frame.hpp>
#include <system_error>

#include "imageio/depth.hpp"
#include "imageio/jpeg.hpp"
#include "imageio/png.hpp"
#include "imageio/services.hpp"

namespace oreflow::sources {
namespace {

using imageio::StillFormat;

// The largest picture allowed, as uncompressed 16-bit RGBA, and room for metadata.
constexpr long kMostFileBytes = Frame::kMaxPixels * 9;

[[noreturn]] void fail_from_errno() { throw std::runtime_error(std::generic_category().message(errno)); }

// Read, not mapped: a mapped file that someone shortens meanwhile would end the process.
class FileContent {
 public:
  explicit FileContent(const std::string& path) {
    const struct Descriptor {
      int number;
      ~Descriptor() { close(number); }
    } file{open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    struct stat status {};
    if (file.number < 0 || fstat(file.number, &status) != 0) fail_from_errno();
    if (!S_ISREG(status.st_mode)) throw std::runtime_error("not a regular file");
    if (status.st_size > kMostFileBytes) throw std::runtime_error("the file is too large to be one picture");
    data_.allocate(status.st_size);
    while (size_ < data_.size()) {
      const ssize_t count = read(file.number, data_.data() + size_, data_.size() - size_);
      if (count == 0) break;
      if (count < 0 && errno != EINTR) fail_from_errno();
      size_ += std::max<ssize_t>(count, 0);
    }
  }

  imageio::Bytes bytes() const { return {data_.data(), size_}; }

 private:
  cv::AutoBuffer<std::uint8_t> data_;
  std::size_t size_ = 0;
};

cv::Mat decode_other(imageio::Bytes content, Host& host) {
  switch (imageio::format_of(content)) {
    case StillFormat::png:
      return imageio::decode_png(content);
    case StillFormat::unknown:
      throw std::runtime_error(content.empty() ? "the file is empty" : "not a picture in a known format");
    default:
      return imageio::require<imageio::PictureDecoder>(host)->decode(content);
  }
}

}  // namespace

Frame StillLoader::load(const std::string& path) const {
  const FileContent file(path);
  if (imageio::format_of(file.bytes()) == StillFormat::jpeg) return imageio::decode_jpeg_frame(file.bytes());
  const cv::Mat picture = decode_other(file.bytes(), host_);
  return Frame(picture.depth() == CV_16U ? to_8_bits(picture) : picture);
}

// One scale for all pictures: stretching each would hide changes of light.
cv::Mat StillLoader::to_8_bits(const cv::Mat& deep) const {
  if (!bit_depth_ && !warned_of_depth_.test() && cv::norm(deep, cv::NORM_INF) < (1 << 12) &&
      !warned_of_depth_.test_and_set())
    host_.log(
        LogLevel::warning,
        "a 16-bit picture is nearly black: if the camera gives 10 or 12 bits, set the source's bit_depth");
  return imageio::to_8_bits(deep, bit_depth_.value_or(16));
}

}  // namespace oreflow::sources
