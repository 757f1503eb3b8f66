#pragma once

#include <memory>
#include <string_view>
#include <vector>

namespace cv {
class Mat;
}

namespace oreflow {

// A payload on an edge: immutable, and shared by all who read it.
using Value = std::shared_ptr<const void>;

// Any struct can travel on an edge once it has a `static constexpr std::string_view kPortType`
// of the form "vendor.name/version". With `void draw(cv::Mat& canvas) const` it shows in overlays.
template <class T>
concept Payload = requires {
  T::kPortType;
};

struct PortType {
  std::string_view name;
  void (*draw)(const void* payload, cv::Mat& canvas) = nullptr;

  // "frame" for "oreflow.frame/1"
  std::string_view short_name() const {
    const auto start = name.find('.') + 1;
    return name.substr(start, name.find('/') - start);
  }
};

template <Payload T>
constexpr PortType port_type() {
  PortType type{T::kPortType};
  if constexpr (requires(const T& payload, cv::Mat& canvas) { payload.draw(canvas); }) {
    type.draw = [](const void* payload, cv::Mat& canvas) { static_cast<const T*>(payload)->draw(canvas); };
  }
  return type;
}

// An input that takes any number of edges, of any types that can draw themselves.
struct Layers {
  struct Layer {
    const void* payload;
    PortType type;
  };
  std::vector<Layer> layers;

  // The canvas is 8-bit BGR, of the size of the frame that the payloads were made from.
  void draw(cv::Mat& canvas) const {
    for (const Layer& layer : layers) layer.type.draw(layer.payload, canvas);
  }
};

// An input wired with `feedback:`: the value of the sample before. Empty on a clip's first sample,
// and where that sample gave a skip or an error.
template <Payload T>
struct Feedback {
  const T* value = nullptr;

  explicit operator bool() const { return value != nullptr; }
  const T& operator*() const { return *value; }
  const T* operator->() const { return value; }
};

}  // namespace oreflow
