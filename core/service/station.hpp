#pragma once

#include <oreflow/waiting.hpp>

#include "service/control_socket.hpp"
#include "service/local_line.hpp"

namespace oreflow::core {

// One named line through all its lives. It watches for a stuck node, restarts a live line of a plant file
// that has failed, and answers for the line while it is down.
class Station {
 public:
  struct Options {
    bool in_child = false;  // the parent does the restarting, and has the control socket
    std::string earlier_failure;
    std::function<void()> on_end;
  };

  // Takes the line's folder, if it needs one.
  Station(CheckedLine line, Works& works, Options options);
  // Waits for the line to end.
  ~Station();

  // For lines that start all or none: each throws where the line cannot start.
  void start_source();
  void start_rest();
  void cancel();
  // Lets the line run, starting it first if need be.
  void go();
  void stop();
  void give_up();
  // Ends the line and starts the new one. If that cannot start, the old one is started again, and this
  // throws.
  void replace(CheckedLine line);

  const std::string& name() const { return name_; }
  bool has_ended() const;
  // Whether a node that never returned still holds a thread, so that this cannot be destroyed.
  bool is_held() const;
  std::shared_ptr<const LinePlan> plan() const;
  // It has a failure only once the line has ended for good.
  LineReport report() const;
  nlohmann::json ask(const nlohmann::json& request);

 private:
  struct Life {
    std::shared_ptr<LineLife> line;
    bool started = false;
    bool given_up = false;
    bool over = false;
    std::jthread thread;
  };
  struct Replacement;
  using Lock = std::unique_lock<std::mutex>;

  void take(CheckedLine line);
  std::optional<std::string> begin();
  void tend();
  bool inspect(bool& was_down);
  std::optional<std::string> watch();
  bool rest(const std::string& failure);
  void retire();
  std::shared_ptr<LineLife> current() const;
  void set_state(const char* state);
  nlohmann::json status(const nlohmann::json& request);

  Works& works_;
  AlarmBoard& alarms_;
  const Options options_;
  const std::string name_;
  std::filesystem::path folder_;
  Backoff backoff_{1, 60};

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<const LinePlan> plan_;
  bool live_ = false;
  std::unique_ptr<Life> life_;
  std::vector<std::unique_ptr<Life>> abandoned_;
  std::shared_ptr<Replacement> replacement_;
  const char* state_ = "starting";
  LineReport last_report_;
  std::string failure_;
  int restarts_ = 0;
  bool stopping_ = false;
  bool ended_ = false;

  std::optional<ControlSocket> socket_;
  std::jthread thread_;
};

}  // namespace oreflow::core
