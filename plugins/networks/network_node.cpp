#include "network_node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <oreflow/errors.hpp>

namespace oreflow::networks {

namespace fs = std::filesystem;

std::string sharing_key(const std::string& use, const std::string& path) {
  if (!fs::is_regular_file(path)) throw std::runtime_error("it is not a file");
  return fmt::format("{} {} {}", use, fs::canonical(path).string(),
                     fs::last_write_time(path).time_since_epoch().count());
}

DigestParam::DigestParam(Node* node)
    : Param(node, "digest", "",
            "refuse a file whose content has another digest; a trained model does so by itself") {}

void DigestParam::settle(const std::string& path, const std::string& digest) {
  if (!(*this)->empty() && **this != digest)
    reject(fmt::format("{} is another network, with the digest {}", path, digest));
  assign(Setting::scalar(digest, setting().where));
}

void NetworkNode::prepare(Setup& /*setup*/) {
  std::error_code error;
  if (!fs::exists(*path_, error))
    path_.reject(fmt::format(
        "there is no {0}: make it with `pip install ./tools && oreflow-tools export {1} --output {0}`",
        *path_, *export_));
  try {
    network_ = host().shared<Network>(sharing_key("network " + *precision_, *path_), [this] {
      return std::make_shared<Network>(*path_,
                                       *precision_ == "float32" ? Precision::float32 : Precision::fastest);
    });
    inspect(*network_);
  } catch (...) {
    path_.reject(fmt::format("cannot use {}: {}", *path_, current_error()));
  }
  digest_.settle(*path_, network_->digest());
}

void NetworkNode::start() {
  if (!network_->preprocessing().is_declared())
    host().log(
        LogLevel::warning,
        *path_ +
            " states no preprocessing, so it gets the whole frame as RGB from 0 to 1 (see docs/networks.md)");
}

void VectorNode::inspect(const Network& network) {
  const std::vector<Dimensions>& outputs = network.outputs();
  const auto is_one = [](const Dimensions& shape) {
    return shape.size() >= 2 && shape[0] == 1 && std::ranges::count(shape, 0) == 0;
  };
  if (!is_one(outputs[0]) || (outputs[0].size() != 2 && outputs[0].size() != 4))
    throw std::runtime_error(fmt::format("its first output has the wrong shape, {}: expected 1xC or 1xCxHxW",
                                         text_of(outputs[0])));
  for (std::size_t i = 0; i < outputs.size(); ++i)
    if (is_one(outputs[i]) && outputs[i].size() == 4 && outputs[i][2] * outputs[i][3] > 1) map_output_ = i;
}

std::vector<double> VectorNode::vector_for(const Frame& frame, Context& context) const {
  const std::vector<Tensor> outputs = network().run(frame);
  if (map_output_ && context.wants(activations_))
    context.emit(activations_,
                 {outputs[*map_output_], frame.size(), network().preprocessing().view(frame.size())});
  std::vector<double> means(length());
  const std::size_t places = outputs[0].values.size() / means.size();
  const float* channel = outputs[0].values.data();
  for (double& mean : means) {
    mean = std::accumulate(channel, channel + places, 0.0) / static_cast<double>(places);
    channel += places;
  }
  return means;
}

}  // namespace oreflow::networks
