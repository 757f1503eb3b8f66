#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <list>

#include "nats/connection.hpp"
#include "support/process.hpp"
#include "support/program.hpp"

namespace oreflow::testing {

// Three real servers from scripts/cluster, and programs beside them.
class ClusterTest : public ProgramTest {
 protected:
  using Rows = std::vector<std::map<std::string, std::string>>;

  ClusterTest() {
    setenv("OREFLOW_PLUGIN_PATH", TRAPS_DIRECTORY, 1);
    std::ranges::generate(ports_, free_port);
    url = fmt::format("nats://127.0.0.1:{}", port(0));
  }

  // 0 to 2 are the servers', and 6 to 8 are spare.
  int port(std::size_t position) const { return ports_.at(position); }

  Process& start(const std::string& command) { return processes_.emplace_back(folder_.path(), command); }
  void start_cluster(const std::string& configuration = "") {
    write("more.conf", configuration);
    Process& cluster =
        start(fmt::format(R"("$SOURCE/scripts/cluster" --folder servers --include more.conf --ports {})",
                          fmt::join(ports_.begin(), ports_.begin() + 6, ",")));
    ASSERT_TRUE(cluster.eventually_says("ready")) << cluster.output();
  }
  void kill_server(int number) const {
    kill(std::stoi(read(fmt::format("servers/{}.pid", number))), SIGKILL);
  }
  int leader_of(const std::string& stream) const {
    const std::string words = fmt::format("new stream leader for .*{}", stream);
    return std::stoi(succeed("cd servers; grep '" + words + "' ?.log | sort -k 2,3 | tail -n 1"));
  }

  // The servers as seen through a link that can be cut. They advertise no way round it.
  std::string start_cluster_with_link() {
    start_cluster(fmt::format("client_advertise: \"127.0.0.1:{}\"\n", port(8)));
    link_ = &start(
        fmt::format("socat TCP-LISTEN:{},bind=127.0.0.1,fork,reuseaddr TCP:127.0.0.1:{}", port(8), port(1)));
    EXPECT_TRUE(eventually([&] { return is_listening(port(8)); }));
    return fmt::format("nats://127.0.0.1:{}", port(8));
  }
  // Neither end is told, and what was on its way arrives when it is mended.
  void cut_link() const { kill(-link_->pid(), SIGSTOP); }
  void mend_link() const { kill(-link_->pid(), SIGCONT); }

  // Tries until the servers take it.
  void store(const nats::StreamSpec& stream, const std::string& below, const std::string& body,
             const std::string& run = "") const {
    nats::Connection connection({url});
    EXPECT_TRUE(eventually([&] {
      try {
        return connection.store(stream, below, body, {}, run) > 0;
      } catch (const std::runtime_error&) {
        return false;
      }
    }));
  }

  // The whole ones, of a table that is being written.
  Rows rows(const std::string& name) const {
    const std::string text = std::filesystem::exists(folder_ / name) ? read(name) : "";
    return csv_rows(text.substr(0, text.rfind('\n') + 1));
  }

  void TearDown() override {
    if (!HasFailure()) return;
    for (const Process& process : processes_) std::cerr << "-----\n" << process.output();
  }

  std::string url;  // of server 1 alone

 private:
  std::array<int, 9> ports_{};
  std::list<Process> processes_;
  Process* link_ = nullptr;
};

}  // namespace oreflow::testing
