#include "contract/trial_node.hpp"

#include <oreflow/errors.hpp>
#include <oreflow/frame.hpp>

namespace oreflow::core {

TrialNode::TrialNode(const std::string& type, const std::vector<Override>& settings, Environment& environment)
    : type_(*environment.registry.node_type(type)),
      host_(environment, "check", type),
      node_(type_.create()),
      setup_{.node_name = "node", .input_columns = specimen_columns()} {
  for (ParamBase* param : node_->declared_params()) {
    Setting value{.where = {type}};
    for (const Override& given : settings)
      if ((given.line.empty() || given.line == type) && given.key == param->info().name) value = given.value;
    param->assign(value);
  }
}

TrialNode::~TrialNode() {
  host_.stop_timers();
  if (started_) node_->finish(true);
}

void TrialNode::start() {
  node_->attach(host_, setup_);
  node_->start();
  started_ = true;
}

void TrialNode::begin_clip() {
  if (stateful()) node_->reset();
}

TrialNode::Answer TrialNode::call(const Specimen& specimen, std::uint64_t sequence) const {
  const Layers no_layers;
  std::vector<const void*> arguments(type_.inputs.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const InputInfo& input = type_.inputs[i];
    if (input.kind == InputInfo::Kind::layers) arguments[i] = &no_layers;
    if (input.kind != InputInfo::Kind::payload) continue;
    if (!specimen.payloads.contains(input.type.name)) return {.error = "no input"};
    arguments[i] = specimen.payloads.at(input.type.name).get();
  }
  const std::vector<OutputInfo> ports = outputs();
  Answer answer{.outputs = std::vector<Value>(ports.size())};
  const Sample sample{{.time_s = static_cast<double>(sequence) / 25, .source = specimen.name}, sequence};
  Verdict verdict;
  Context context{
      .sample = sample, .verdict = verdict, .arguments = arguments.data(), .outputs = answer.outputs};
  try {
    type_.call(*node_, context);
  } catch (const Fatal&) {
    throw;
  } catch (...) {
    return {.error = current_error(), .digest = current_error()};
  }
  answer.digest = verdict.reason;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    std::string digest = payload_digest(ports[i].type, answer.outputs[i], setup_.output_columns.size());
    if (digest.empty() && ports[i].type.draw != nullptr) {
      const auto& frame = *static_cast<const Frame*>(specimen.payloads.at(Frame::kPortType).get());
      cv::Mat canvas = cv::Mat::zeros(frame.size(), CV_8UC3);
      ports[i].type.draw(answer.outputs[i].get(), canvas);
      digest = payload_digest(port_type<Frame>(), std::make_shared<const Frame>(canvas), 0);
    }
    answer.digest += digest;
  }
  return answer;
}

}  // namespace oreflow::core
