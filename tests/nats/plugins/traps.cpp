// A live source that costs nothing, and a node that misbehaves on certain clips.
#include <csignal>
#include <filesystem>
#include <oreflow/errors.hpp>
#include <oreflow/frame.hpp>
#include <oreflow/source.hpp>
#include <oreflow/waiting.hpp>

namespace oreflow::testing {
namespace {

struct Counter : Source<int> {
  Column count{this, "count", "from 0"};
  Column wish{this, "wish", "14 and 16 in turns"};

  void prepare(Setup& setup) override { setup.add_trait(kLive); }
  SourceInfo info() const override { return {.read_ahead = 1000}; }
  std::optional<Capture<int>> read(const std::stop_token& stop) override {
    if (!pause_for(0.05, stop)) return std::nullopt;
    return Capture<int>{{.time_s = wall_time_s(), .wall_clock = true, .origin = Origin::live}, next_++};
  }
  Record operator()(const Capture<int>& capture) const {
    return {{count, capture.data}, {wish, 14 + 2 * (capture.data / 7 % 2)}};
  }

 private:
  int next_ = 0;
};
OREFLOW_NODE(Counter, "test.counter", "");

// Does what a file named FOLDER.fail, .wait, .crash (once) or .always (crash) says, to that folder.
struct Trap : Node {
  Frame operator()(const Frame& frame, Context& context) const {
    const std::string folder = context.sample.source.substr(0, context.sample.source.find('/'));
    if (std::filesystem::exists(folder + ".fail")) throw Fatal("the trap is sprung");
    if (std::filesystem::remove(folder + ".crash") || std::filesystem::exists(folder + ".always"))
      std::raise(SIGKILL);
    if (std::filesystem::exists(folder + ".wait")) host().log(LogLevel::info, "waits at " + folder);
    while (std::filesystem::exists(folder + ".wait")) pause_for(0.05, {});
    return frame;
  }
};
OREFLOW_NODE(Trap, "test.trap", "");

}  // namespace
}  // namespace oreflow::testing
