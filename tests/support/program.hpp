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

// Each test has a folder of its own, which is the commands' working folder and holds their cache.
class ProgramTest : public ::testing::Test {
 protected:
  // A bash command line, in which `oreflow` is the program and $DATA is ../shared/data.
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
