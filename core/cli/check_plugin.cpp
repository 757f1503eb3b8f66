#include "cli/check_plugin.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <oreflow/descriptor.hpp>

#include "contract/contract.hpp"
#include "temporary_folder.hpp"

namespace oreflow::cli {
namespace {

namespace fs = std::filesystem;
using core::Finding;

constexpr unsigned kPatienceS = 60;  // for each step

// Where a child process leaves word for its parent.
struct Slate {
  bool done;
  Finding::Kind kind;
  std::array<char, 4000> text;

  void write(const std::string& words) {
    *fmt::format_to_n(text.data(), text.size() - 1, "{}", words).out = 0;
  }
};

// In a process of its own, so that a crash or a hang is a finding like any other.
Finding apart(const std::function<Finding(const std::function<void(const std::string&)>&)>& trial) {
  void* shared = mmap(nullptr, sizeof(Slate), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw system_failure("mmap");
  const std::shared_ptr<Slate> slate(static_cast<Slate*>(shared),
                                     [](Slate* mapped) { munmap(mapped, sizeof(Slate)); });
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) throw system_failure("fork");
  if (child == 0) {
    const Finding finding = trial([&](const std::string& step) {
      slate->write(step);
      alarm(kPatienceS);
    });
    slate->write(finding.text);
    slate->kind = finding.kind;
    slate->done = true;
    std::_Exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (slate->done) return {slate->kind, slate->text.data()};
  const std::string end = !WIFSIGNALED(status) ? "ends the process"
                          : WTERMSIG(status) == SIGALRM
                              ? "hangs"
                              : fmt::format("crashes ({})", strsignal(WTERMSIG(status)));
  return {Finding::Kind::broken, fmt::format("it {} on {}", end, slate->text.data())};
}

}  // namespace

ExitStatus check_plugin(const Arguments& arguments, Console& console) {
  if (!arguments.names.empty()) throw UsageError("--plugin goes without graphs");
  const fs::path library = fs::absolute(arguments.given.text("plugin")).lexically_normal();
  if (!fs::is_regular_file(library) || library.extension() != ".so")
    throw UsageError(fmt::format("{}: expected a plugin's library, NAME.so", library.string()));

  // Its folder comes last, as it would for a user: a name that is taken then shows.
  core::Folders folders = plugin_folders();
  const auto known = std::ranges::find_if(folders, [&](const fs::path& folder) {
    return core::canonical_path(folder) == core::canonical_path(library.parent_path());
  });
  if (known == folders.end())
    folders.push_back(library.parent_path());
  else
    *known = library.parent_path();
  bool sound = true;
  core::Registry registry(folders, [&](LogLevel /*level*/, const std::string& message) {
    if (message.find("plugin " + library.string() + ":") == std::string::npos) return;
    console.log()(LogLevel::error, message);
    sound = false;
  });
  if (!sound) return kFailed;

  const core::TemporaryFolder state;
  core::Environment environment{registry, [](LogLevel, const std::string&) {},
                                core::StateFolder(state.path())};
  std::vector<std::string> types = registry.names(kNodeInterface);
  std::erase_if(types, [&](const std::string& type) {
    return registry.entry(kNodeInterface, type).library != library;
  });
  if (types.empty()) {
    fmt::print("{}: not run: its manifest is sound, and lists services only\n", library.string());
    return kDone;
  }
  const Finding loading = apart([&](const auto& announce) -> Finding {
    announce("loading " + library.string());
    try {
      registry.node_type(types[0]);
    } catch (const std::exception& error) {
      return {Finding::Kind::broken, error.what()};
    }
    return {Finding::Kind::kept};
  });
  if (loading.kind == Finding::Kind::broken) throw std::runtime_error(loading.text);

  for (const std::string& type : types) {
    const Finding finding = apart([&](const auto& announce) {
      return core::try_node(type, types, arguments.overrides, environment, announce);
    });
    constexpr std::array kWords{"ok", "not run", "FAILED"};
    fmt::print("{}: {}: {}\n", type, kWords.at(static_cast<std::size_t>(finding.kind)),
               printable(finding.text));
    sound = sound && finding.kind != Finding::Kind::broken;
  }
  return sound ? kDone : kFailed;
}

}  // namespace oreflow::cli
