#include "network.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace oreflow::networks {

std::string digest_of(const std::string& path) {
  constexpr std::uintmax_t kMaxBytes = (1ULL << 31U) - 1;  // of a protocol buffer
  const std::uintmax_t size = std::filesystem::file_size(path);
  if (size == 0) throw std::runtime_error("it is empty");
  if (size > kMaxBytes) throw std::runtime_error("it is past ONNX's limit of 2 GB");
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size)))
    throw std::runtime_error(std::string("it cannot be read: ") + std::strerror(errno));
  // A tensor's external_data with the key "location". The digest would not cover that file.
  constexpr std::string_view kExternal = "\x0a\x08location\x12";
  for (auto at = bytes.find(kExternal, 2); at != std::string::npos; at = bytes.find(kExternal, at + 1))
    if (bytes[at - 2] == '\x6a')
      throw std::runtime_error(
          "it keeps weights in another file: save it as one, with onnx.save(onnx.load(...), ...)");
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

Network::Network(const std::string& path, Precision precision) : digest_(digest_of(path)) {
  engine_ = Engine::load(path, precision, [this](const Dimensions& declared, const Metadata& metadata) {
    metadata_ = metadata;
    return preprocessing_.emplace(declared, metadata).input_dimensions();
  });
  // A trial finds damaged weights, and sizes that the model leaves open.
  cv::Mat noise(64, 64, CV_8UC3);
  cv::RNG().fill(noise, cv::RNG::UNIFORM, 0, 256);
  for (const Tensor& output : run(Frame(noise))) outputs_.push_back(output.dimensions);
  if (outputs_.empty()) throw std::runtime_error("it has no output");
}

std::vector<Tensor> Network::run(const Frame& frame) const {
  std::vector<Tensor> outputs = engine_->run(preprocessing_->input_for(frame));
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (i < outputs_.size() && outputs[i].dimensions != outputs_[i])
      throw std::runtime_error("the network's outputs change shape from frame to frame");
    if (!cv::checkRange(outputs[i].values))
      throw std::runtime_error("the network gives values that are not finite");
  }
  return outputs;
}

}  // namespace oreflow::networks
