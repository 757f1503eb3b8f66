// Runs an ONNX model of one input. It knows nothing of pictures, and is all that knows OpenVINO.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace oreflow::networks {

using Dimensions = std::vector<std::int64_t>;
inline constexpr std::int64_t kAnySize = -1;
// "1x3x?x?"
std::string text_of(const Dimensions& dimensions);

using Metadata = std::map<std::string, std::string>;

struct Tensor {
  Dimensions dimensions;
  std::vector<float> values;
};

enum class Precision : std::uint8_t { fastest, float32 };

class Engine {
 public:
  // More callers than this, or than the machine has processors, take turns.
  static constexpr int kMaxParallel = 16;

  // From the shape that the model declares for its input, and its metadata, to the shape it will get.
  using SettleInput = std::function<Dimensions(const Dimensions&, const Metadata&)>;

  // Throws, with the cause, where the model cannot be read or run.
  static std::unique_ptr<Engine> load(const std::string& path, Precision precision,
                                      const SettleInput& settle_input);

  virtual ~Engine() = default;
  // Every output, in the model's order. Thread-safe; each call keeps one processor busy.
  virtual std::vector<Tensor> run(std::span<const float> input) const = 0;

  // For an input whose sizes were left open. Lends the first output to `read`, and does not copy it.
  using ReadOutput = std::function<void(const Dimensions&, const float*)>;
  virtual void run(std::span<const float> input, const Dimensions& dimensions,
                   const ReadOutput& read) const = 0;
};

}  // namespace oreflow::networks
