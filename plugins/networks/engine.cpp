#include "engine.hpp"

#include <stdexcept>

#ifdef OREFLOW_HAS_OPENVINO
#include <malloc.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <mutex>
#include <openvino/core/preprocess/pre_post_process.hpp>
#include <openvino/op/loop.hpp>
#include <openvino/runtime/core.hpp>
#include <sstream>
#endif

namespace oreflow::networks {

std::string text_of(const Dimensions& dimensions) {
  std::string text;
  for (const std::int64_t size : dimensions)
    text += (text.empty() ? "" : "x") + (size == kAnySize ? "?" : std::to_string(size));
  return text.empty() ? "of no dimensions" : text;
}

#ifdef OREFLOW_HAS_OPENVINO
namespace {

// OpenVINO's message on one line, without the places in its own source.
std::string cause_of(const std::exception& error) {
  constexpr std::size_t kLongest = 400;
  const auto mentions = [](const std::string& line, const char* words) {
    return line.find(words) != std::string::npos;
  };
  std::string cause;
  std::istringstream lines(error.what());
  for (std::string line; std::getline(lines, line);)
    if (!line.empty() && !mentions(line, ".cpp:") && !mentions(line, ".hpp:") &&
        !mentions(line, "API failed"))
      cause += (cause.empty() ? "" : " ") + line;
  return cause.substr(0, kLongest);
}

Metadata metadata_of(const ov::Model& model) {
  Metadata metadata;
  if (model.has_rt_info("framework"))
    for (const auto& entry : model.get_rt_info<ov::AnyMap>("framework"))
      metadata[entry.first] = entry.second.as<std::string>();
  return metadata;
}

Dimensions input_of(const ov::Model& model) {
  if (model.inputs().size() != 1)
    throw std::runtime_error("it has " + std::to_string(model.inputs().size()) +
                             " inputs, and must have one");
  Dimensions dimensions;
  if (const ov::PartialShape& shape = model.input().get_partial_shape(); shape.rank().is_static())
    for (const ov::Dimension& size : shape)
      dimensions.push_back(size.is_static() ? size.get_length() : kAnySize);
  return dimensions;
}

// OpenVINO can cancel a request only between the outermost operators, so no time-out would end a loop.
void refuse_loops(const ov::Model& model) {
  for (const std::shared_ptr<ov::Node>& operation : model.get_ops()) {
    if (ov::is_type<ov::op::v5::Loop>(operation))
      throw std::runtime_error("it has a Loop, which might never end: export it with the loop unrolled");
    if (const auto branches = ov::as_type_ptr<ov::op::util::MultiSubGraphOp>(operation))
      for (const std::shared_ptr<ov::Model>& body : branches->get_functions()) refuse_loops(*body);
  }
}

std::shared_ptr<ov::Model> with_float_ports(const std::shared_ptr<ov::Model>& model) {
  ov::preprocess::PrePostProcessor ports(model);
  ports.input().tensor().set_element_type(ov::element::f32);
  for (std::size_t i = 0; i < model->outputs().size(); ++i)
    ports.output(i).tensor().set_element_type(ov::element::f32);
  return ports.build();
}

// Streams share the weights, and each has one thread: a result never depends on how work was split.
ov::AnyMap settings_for(Precision precision) {
  // Each has its own working memory and they take turns, so more than can be busy would only waste it.
  const auto threads = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  const int streams = static_cast<int>(std::min<std::size_t>(threads, Engine::kMaxParallel));
  ov::AnyMap settings{ov::num_streams(streams), ov::inference_num_threads(streams),
                      ov::hint::enable_cpu_pinning(false), ov::hint::enable_hyper_threading(true)};
  // The precision alone would still let OpenVINO round to 8 bits what it multiplies by 8-bit weights.
  if (precision == Precision::float32)
    settings.insert(
        {ov::hint::inference_precision(ov::element::f32), ov::hint::dynamic_quantization_group_size(0)});
  return settings;
}

class OpenVinoEngine : public Engine {
 public:
  explicit OpenVinoEngine(const ov::CompiledModel& model) : model_(model) {}

  std::vector<Tensor> run(std::span<const float> input) const override {
    std::vector<Tensor> outputs;
    infer(input, {}, [&](ov::InferRequest& request) {
      for (std::size_t i = 0; i < model_.outputs().size(); ++i) {
        const ov::Tensor output = request.get_output_tensor(i);
        const float* values = output.data<const float>();
        outputs.push_back({dimensions_of(output), {values, values + output.get_size()}});
      }
    });
    return outputs;
  }

  void run(std::span<const float> input, const Dimensions& dimensions,
           const ReadOutput& read) const override {
    infer(input, dimensions, [&](ov::InferRequest& request) {
      const ov::Tensor output = request.get_output_tensor(0);
      read(dimensions_of(output), output.data<const float>());
    });
  }

 private:
  static Dimensions dimensions_of(const ov::Tensor& tensor) {
    const ov::Shape& shape = tensor.get_shape();  // each call rebuilds that of a dynamic tensor
    return {shape.begin(), shape.end()};
  }

  void infer(std::span<const float> input, const Dimensions& dimensions,
             const std::function<void(ov::InferRequest&)>& read) const try {
    ov::InferRequest request = take_request();
    ov::Tensor tensor = request.get_input_tensor();
    if (!dimensions.empty()) tensor.set_shape(ov::Shape(dimensions.begin(), dimensions.end()));
    if (tensor.get_size() != input.size()) throw std::logic_error("the input has the wrong size");
    std::ranges::copy(input, tensor.data<float>());
    // infer() would tie each calling thread to one stream for good, and two of TBB's many workers
    // would then queue for the same stream while another is idle. This takes any idle one.
    request.start_async();
    request.wait();
    read(request);
    const std::scoped_lock lock(mutex_);
    idle_.push_back(request);
  } catch (const ov::Exception& error) {
    throw std::runtime_error("the network failed: " + cause_of(error));
  }

  ov::InferRequest take_request() const {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return model_.create_infer_request();
    ov::InferRequest request = idle_.back();
    idle_.pop_back();
    return request;
  }

  mutable std::mutex mutex_;
  mutable ov::CompiledModel model_;
  mutable std::vector<ov::InferRequest> idle_;
};

ov::CompiledModel compile(const std::string& path, Precision precision,
                          const Engine::SettleInput& settle_input) {
  std::string stage = "it is corrupt, or has an operator that is not supported";
  try {
    ov::Core core;
    // A mapped file that is overwritten would change or end a running line.
    core.set_property(ov::enable_mmap(false));
    const std::shared_ptr<ov::Model> model = core.read_model(path);
    refuse_loops(*model);
    const Dimensions input = settle_input(input_of(*model), metadata_of(*model));
    stage = "it cannot run on an input " + text_of(input);
    model->reshape(ov::PartialShape(input));
    return core.compile_model(with_float_ports(model), "CPU", settings_for(precision));
  } catch (const ov::Exception& error) {
    throw std::runtime_error(stage + ": " + cause_of(error));
  }
}

}  // namespace

std::unique_ptr<Engine> Engine::load(const std::string& path, Precision precision,
                                     const SettleInput& settle_input) {
  auto engine = std::make_unique<OpenVinoEngine>(compile(path, precision, settle_input));
  malloc_trim(0);  // compiling went through several copies of the weights
  return engine;
}

#else

std::unique_ptr<Engine> Engine::load(const std::string& /*path*/, Precision /*precision*/,
                                     const SettleInput& /*settle_input*/) {
  throw std::runtime_error(
      "this program was built without OpenVINO: run scripts/build where pip can fetch it");
}

#endif

}  // namespace oreflow::networks
