#include "service/remote_line.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <nlohmann/json.hpp>
#include <oreflow/errors.hpp>
#include <oreflow/waiting.hpp>

#include "service/control_socket.hpp"

namespace oreflow::core {
namespace {

using Json = nlohmann::json;

constexpr int kStartPatienceS = 300;  // a large network takes long to compile

class Child {
 public:
  Child(const LinePlan& plan, ChildOrder order) {
    std::array<int, 2> ends{-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    channel_.emplace(Descriptor(ends[0], "socketpair"));
    spawn(Descriptor(ends[1], "socketpair"), plan.spec.name);
    order.draft = {plan.spec, plan.document, true};
    channel_->set_patience(kStartPatienceS);
    channel_->send(order_json(order), true);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    kill();
    waitpid(pid_, nullptr, 0);
  }

  pid_t pid() const { return pid_; }
  Channel& channel() { return *channel_; }
  void kill() const { ::kill(pid_, SIGKILL); }

  // How it ended, unless well. It stays a zombie, so that `kill` can never hit another process.
  std::optional<std::string> await_end() const {
    siginfo_t end{};
    while (waitid(P_PID, pid_, &end, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
    if (end.si_code != CLD_EXITED)
      return fmt::format("its process was ended by signal {} ({})", end.si_status, strsignal(end.si_status));
    if (end.si_status != 0) return fmt::format("its process ended with status {}", end.si_status);
    return std::nullopt;
  }

 private:
  void spawn(const Descriptor& input, const std::string& name) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input.get(), STDIN_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    // Ctrl-C reaches the parent alone, which then stops its children in good order.
    posix_spawnattr_t own_session;
    posix_spawnattr_init(&own_session);
    posix_spawnattr_setflags(&own_session, POSIX_SPAWN_SETSID);
    const std::array<const char*, 4> words{"oreflow", "line", name.c_str(), nullptr};
    errno =
        posix_spawn(&pid_, "/proc/self/exe", &files, &own_session, const_cast<char**>(words.data()), environ);
    const int error = errno;
    posix_spawnattr_destroy(&own_session);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a process");
  }

  std::optional<Channel> channel_;
  pid_t pid_ = 0;
};

class RemoteLine final : public LineLife {
 public:
  RemoteLine(const LinePlan& plan, ChildOrder order)
      : name_(plan.spec.name), folder_(order.folder), child_(plan, std::move(order)) {}

  void start_rest() override {
    const std::optional<Json> reply = child_.channel().receive();
    if (!reply) throw std::runtime_error(child_.await_end().value_or("its process ended"));
    if (reply->contains("failure")) throw std::runtime_error(reply->at("failure").get<std::string>());
    child_.channel().set_patience(0);
  }
  void cancel() override { stop(); }

  void run() override {
    std::optional<std::string> failure;
    try {
      if (const std::optional<Json> last = child_.channel().receive()) failure = last->at("failure");
    } catch (...) {
      failure = current_error();
    }
    const std::optional<std::string> end = child_.await_end();
    const std::scoped_lock lock(mutex_);
    failure_ = failure ? failure : end;
    ended_ = true;
  }

  void stop() override { shutdown(child_.channel().descriptor(), SHUT_WR); }

  void give_up() override {
    // It is giving up by itself about now, and saving what it can.
    for (int step = 0; step < 10 && !ended_; ++step) pause_for(0.05, {});
    child_.kill();
  }

  LineReport report() const override {
    LineReport report;
    report.name = name_;
    const std::scoped_lock lock(mutex_);
    report.failure = failure_;
    return report;
  }

  // It watches its own nodes. This is for a process that is frozen as a whole.
  std::optional<std::string> node_busy_for(double seconds) const override {
    if (steady_time_s() - answered_s_ > seconds / 4) samples();
    return steady_time_s() - answered_s_ > seconds ? std::optional("its process") : std::nullopt;
  }
  bool is_under_way() const override { return samples() > 0; }

  Json ask(const Json& request) override {
    return ControlSocket::ask(folder_, ControlSocket::For::parent, request);
  }

 private:
  std::uint64_t samples() const {
    try {
      const Json status =
          ControlSocket::ask(folder_, ControlSocket::For::parent, {{"ask", "status"}, {"brief", true}});
      answered_s_ = steady_time_s();
      return status.at("samples");
    } catch (const std::exception&) {
      return 0;
    }
  }

  std::string name_;
  std::filesystem::path folder_;
  Child child_;
  mutable std::atomic<double> answered_s_{steady_time_s()};
  std::atomic<bool> ended_{false};
  mutable std::mutex mutex_;
  std::optional<std::string> failure_;
};

}  // namespace

Graph check_in_child(const LinePlan& plan, bool to_run, Errors& errors) {
  Child child(plan, {.job = to_run ? ChildOrder::Job::check_to_run : ChildOrder::Job::check});
  if (const std::optional<Json> outline = child.channel().receive()) return outline_from(*outline, errors);
  errors.emplace_back(plan.document.where, fmt::format("line '{}' could not be checked: {}", plan.spec.name,
                                                       child.await_end().value_or("no answer")));
  return {.name = plan.spec.name};
}

std::unique_ptr<LineLife> remote_line(const LinePlan& plan, ChildOrder order) {
  order.job = ChildOrder::Job::run;
  return std::make_unique<RemoteLine>(plan, std::move(order));
}

}  // namespace oreflow::core
