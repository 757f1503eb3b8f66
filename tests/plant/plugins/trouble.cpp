// A live source that costs nothing, and a node that misbehaves on request.
#include <csignal>
#include <filesystem>
#include <oreflow/errors.hpp>
#include <oreflow/source.hpp>
#include <oreflow/waiting.hpp>

namespace oreflow::testing {
namespace {

struct Ticker : Source<int> {
  Param<int> value{this, "value", 1, "to give"};
  Param<double> rate_hz{this, "rate_hz", 50, "samples a second"};
  Column given{this, "value", "as set"};

  void prepare(Setup& setup) override { setup.add_trait(kLive); }
  std::optional<Capture<int>> read(const std::stop_token& stop) override {
    if (!pause_for(1 / *rate_hz, stop)) return std::nullopt;
    return Capture<int>{{.time_s = wall_time_s(), .wall_clock = true, .origin = Origin::simulated}, *value};
  }
  Record operator()(const Capture<int>& capture) const { return {{given, capture.data}}; }
};
OREFLOW_NODE(Ticker, "test.ticker", "");

// Does what a file named LINE.hang, LINE.crash and so on says, for as long as that exists.
struct Trouble : Node {
  Param<bool> starts{this, "starts", true, "whether it can start"};
  Column twice{this, "twice", "its input, doubled"};

  bool told(const char* what) const { return std::filesystem::exists(host().line_name() + "." + what); }
  void prepare(Setup& /*setup*/) override {
    if (told("crash_in_check")) std::raise(SIGKILL);
  }
  void start() override {
    if (!*starts || told("no_start")) throw std::runtime_error("cannot start");
  }
  Record operator()(const Record& record) {
    if (told("crash")) std::raise(SIGKILL);
    if (told("fail")) throw Fatal("the disk is full");
    if (told("alarm")) host().raise_alarm("level", "too high");
    while (told("hang")) pause_for(0.05, {});
    return {{twice, 2 * *record[0].number()}};
  }
};
OREFLOW_NODE(Trouble, "test.trouble", "");

}  // namespace
}  // namespace oreflow::testing
