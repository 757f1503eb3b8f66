#include "contract/contract.hpp"

#include <algorithm>
#include <atomic>
#include <oreflow/bubbles.hpp>
#include <oreflow/errors.hpp>

#include "contract/trial_node.hpp"

namespace oreflow::core {
namespace {

constexpr int kThreads = 4;
constexpr int kRounds = 10;

struct NotRun : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Trial {
 public:
  Trial(std::string type, const std::vector<Override>& settings, Environment& environment,
        std::function<void(const std::string&)> announce)
      : type_(std::move(type)),
        settings_(settings),
        environment_(environment),
        announce_(std::move(announce)) {}

  // Gives what was tried.
  std::string run(const std::vector<std::string>& siblings) {
    announce_("loading its library");
    const NodeType& type = *environment_.registry.node_type(type_);
    announce_("being made");
    type.create();
    if (type.role != NodeType::Role::step || !type.result || type_.starts_with(kActuatorPrefix))
      throw NotRun("it reads or writes outside the graph");
    for (const InputInfo& input : type.inputs)
      if (input.kind == InputInfo::Kind::payload) provide(input.type.name, siblings);
    const bool learns = fit();
    survives_odd_input();
    forgets_the_clip_before();
    const bool parallel = !started()->stateful();
    if (parallel) is_thread_safe();
    return std::string("odd and empty input, clip breaks") + (parallel ? ", threads" : "") +
           (learns ? ", save and load" : "");
  }

 private:
  std::unique_ptr<TrialNode> made(const std::string& type) const {
    return std::make_unique<TrialNode>(type, settings_, environment_);
  }

  std::unique_ptr<TrialNode> started() const {
    auto node = made(type_);
    if (node->trainable() != nullptr) node->trainable()->load(fitted_);
    node->start();
    return node;
  }

  // Adds a port type of the plugin's own to the specimens, from a sibling that makes it.
  void provide(std::string_view port, const std::vector<std::string>& siblings) {
    for (const std::string& sibling : siblings) {
      if (specimens_[0].payloads.contains(port)) return;
      const NodeType& type = *environment_.registry.node_type(sibling);
      if (sibling == type_ || type.role != NodeType::Role::step || !type.result || type.result->name != port)
        continue;
      announce_("making its input with " + sibling);
      const auto maker = made(sibling);
      maker->start();
      for (Specimen& specimen : specimens_) {
        maker->begin_clip();
        if (const auto answer = maker->call(specimen, 0); answer.error.empty() && answer.outputs[0])
          specimen.payloads[port] = answer.outputs[0];
      }
    }
    if (!specimens_[0].payloads.contains(port))
      throw NotRun("no node of the plugin makes a " + std::string(port) + " from frames or records");
  }

  // The answers to one clip of ordinary specimens.
  std::vector<std::string> clip(TrialNode& node, bool backwards = false) const {
    std::vector<std::string> digests;
    node.begin_clip();
    for (std::size_t i = 0; i < specimens_.size(); ++i)
      if (const Specimen& specimen = specimens_[backwards ? specimens_.size() - 1 - i : i]; specimen.ordinary)
        digests.push_back(node.call(specimen, digests.size()).digest);
    return digests;
  }

  bool fit() {
    const auto learner = made(type_);
    Trainable* trainable = learner->trainable();
    if (trainable == nullptr) return false;
    announce_("fit and save");
    const Dataset data = specimen_dataset(trainable->predicts().value_or(Task::classification));
    trainable->fit(data);
    trainable->save(fitted_);
    const auto twin = made(type_);
    FittedState again;
    twin->trainable()->fit(data);
    twin->trainable()->save(again);
    if (again.number_entries != fitted_.number_entries || again.text_entries != fitted_.text_entries)
      throw std::runtime_error(
          "two fits on the same rows save different things: seed what is random, and save no NaN");
    announce_("load");
    trainable->load(fitted_);
    learner->start();
    if (clip(*learner) != clip(*started()))
      throw std::runtime_error(
          "a loaded instance answers otherwise than the fitted one: `save` or `load` leaves something out");
    announce_("loading a damaged model");
    try {
      made(type_)->trainable()->load({});
    } catch (const std::exception&) {
      return true;
    }
    throw std::runtime_error("`load` accepts a model with nothing in it");
  }

  static std::string digest_of(const Specimen& specimen) {
    return payload_digest(port_type<Frame>(), specimen.payloads.at(Frame::kPortType), 0) +
           payload_digest(port_type<Bubbles>(), specimen.payloads.at(Bubbles::kPortType), 0);
  }

  // An exception is a fair answer to an odd frame. A crash, or the end of the line, is not.
  void survives_odd_input() const {
    const auto node = started();
    node->begin_clip();
    std::uint64_t sequence = 0;
    for (const Specimen& specimen : specimens_) {
      announce_(specimen.name);
      const std::string before = digest_of(specimen);
      try {
        const std::string error = node->call(specimen, sequence++).error;
        if (specimen.ordinary && !error.empty())
          throw std::runtime_error("it fails on an ordinary frame: " + error);
      } catch (const Fatal& error) {
        throw std::runtime_error("it ends the whole line on " + specimen.name + ": " + error.what());
      }
      if (digest_of(specimen) != before)
        throw std::runtime_error("it writes to its input's pixels, which other nodes share");
    }
  }

  void forgets_the_clip_before() const {
    announce_("a clip break");
    const auto used = started();
    clip(*used, true);
    if (clip(*used) == clip(*started())) return;
    throw std::runtime_error(used->stateful()
                                 ? "a clip's results depend on the clip before: forget it in `reset`"
                                 : "its operator() is const, but its results depend on earlier calls");
  }

  void is_thread_safe() const {
    announce_("several threads at once");
    const std::vector<std::string> expected = clip(*started());
    const auto node = started();
    std::atomic<bool> differed{false};
    {
      std::vector<std::jthread> threads(kThreads);
      for (std::jthread& thread : threads)
        thread = std::jthread([&] {
          for (int round = 0; round < kRounds && !differed; ++round)
            if (clip(*node) != expected) differed = true;
        });
    }
    if (differed)
      throw std::runtime_error("its operator() is const, but calls on several threads disturb each other");
  }

  std::string type_;
  const std::vector<Override>& settings_;
  Environment& environment_;
  std::function<void(const std::string&)> announce_;
  std::vector<Specimen> specimens_ = specimens();
  FittedState fitted_;
};

}  // namespace

Finding try_node(const std::string& type, const std::vector<std::string>& siblings,
                 const std::vector<Override>& settings, Environment& environment,
                 const std::function<void(const std::string&)>& announce) {
  try {
    return {Finding::Kind::kept, Trial(type, settings, environment, announce).run(siblings)};
  } catch (const NotRun& reason) {
    return {Finding::Kind::not_run, reason.what()};
  } catch (const SettingError& error) {
    return {Finding::Kind::not_run, error.what() + (" (give it with --set " + type +
                                                    ":NAME=VALUE; the input columns are x, y and z)")};
  } catch (...) {
    return {Finding::Kind::broken, current_error()};
  }
}

}  // namespace oreflow::core
