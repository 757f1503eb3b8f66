// Runs the built program as a user would.
#pragma once

#include <gmock/gmock.h>

#include <map>

#include "support/files.hpp"

namespace oreflow::testing {

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

// Of a CSV text without quotes or commas inside its cells.
std::vector<std::map<std::string, std::string>> csv_rows(const std::string& text);

// Bash for a command in that folder, which also holds its cache and, in .state/oreflow, its state. `oreflow`
// is the program, $DATA is ../shared/data and $SOURCE the checkout.
std::string script_in(const std::filesystem::path& folder, const std::string& command);

// Each test has a folder of its own, in which its commands run.
class ProgramTest : public ::testing::Test {
 protected:
  Outcome shell(const std::string& command) const;
  // Its standard output; the test fails unless it ends with 0.
  std::string succeed(const std::string& command) const;
  // Expects the status, and those words on standard error.
  void refuse(const std::string& command, int status, const std::string& words) const;

  void write(const std::string& name, const std::string& content) const {
    write_file(folder_ / name, content);
  }
  std::string read(const std::string& name) const { return read_file(folder_ / name); }

  Scratch folder_;
};

}  // namespace oreflow::testing
