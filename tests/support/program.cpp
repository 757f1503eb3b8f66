#include "support/program.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <sstream>

namespace oreflow::testing {

std::vector<std::map<std::string, std::string>> csv_rows(const std::string& text) {
  std::vector<std::string> header;
  std::vector<std::map<std::string, std::string>> rows;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream row(line + ",");
    std::vector<std::string> cells;
    for (std::string cell; std::getline(row, cell, ',');) cells.push_back(cell);
    if (header.empty()) {
      header = cells;
      continue;
    }
    rows.emplace_back();
    for (std::size_t i = 0; i < header.size(); ++i) rows.back()[header[i]] = cells.at(i);
  }
  return rows;
}

std::string script_in(const std::filesystem::path& folder, const std::string& command) {
  const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return fmt::format(
      "set -eo pipefail; cd '{0}'\nunset STATE_DIRECTORY\nexport PATH='{1}':$PATH:/usr/sbin DATA='{2}' "
      "SOURCE='{3}' "
      "XDG_CACHE_HOME='{0}/.cache' XDG_STATE_HOME='{0}/.state' TZ=UTC\n{4}\n",
      folder.string(), programs.string(), shared_data().string(), source_directory().string(), command);
}

Outcome ProgramTest::shell(const std::string& command) const {
  const Scratch own;
  write_file(own / "script", script_in(folder_.path(), command));
  const int result =
      std::system(fmt::format("bash '{0}/script' >'{0}/out' 2>'{0}/err'", own.path().string()).c_str());
  return {WEXITSTATUS(result), read_file(own / "out"), read_file(own / "err")};
}

std::string ProgramTest::succeed(const std::string& command) const {
  const Outcome outcome = shell(command);
  EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
  return outcome.out;
}

void ProgramTest::refuse(const std::string& command, int status, const std::string& words) const {
  const Outcome outcome = shell(command);
  EXPECT_EQ(outcome.status, status) << command << "\n" << outcome.err;
  EXPECT_THAT(outcome.err, ::testing::HasSubstr(words)) << command;
}

}  // namespace oreflow::testing
