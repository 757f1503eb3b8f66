// Graphs of small test nodes, whose behaviour each test scripts through hooks.
#pragma once

#include <gmock/gmock.h>

#include "runtime/run.hpp"
#include "support/files.hpp"

namespace oreflow::testing {

struct Row {
  Sample sample;
  std::vector<std::optional<double>> values;
  Verdict verdict;
};

// What the test nodes share with the running test.
struct Script {
  // By the `hook` parameter of a test.map, test.ordered or test.blocking. Empty is a skip.
  std::map<std::string, std::function<std::optional<double>(double, Context&)>> hooks;

  std::mutex mutex;
  std::map<std::string, std::vector<Row>> rows;  // by the name of a test.collect
  std::map<std::string, bool> finished;          // likewise: what finish() was told
  std::atomic<int> resets{0};
  std::atomic<int> ticks{0};
  std::atomic<int> read{0};
  std::atomic<int> extras_made{0};
};
Script& script();

class GraphTest : public ::testing::Test {
 protected:
  GraphTest();

  // Each graph is the text below `nodes:`, or a whole file. Line i is named "line<i>". Gives the errors.
  std::vector<std::string> check(const std::vector<std::string>& graphs,
                                 const std::vector<std::string>& sets = {});
  core::Run& prepare(const std::vector<std::string>& graphs, int threads,
                     core::Clock::duration stuck_after = std::chrono::minutes(1));
  // To the end, giving the first line's report.
  core::LineReport run(const std::vector<std::string>& graphs, int threads = 4);

  static std::vector<std::optional<double>> column(const std::string& collector, std::size_t position = 0);
  static std::size_t rows_of(const std::string& collector);
  // Whether the condition came true within a time that no working runtime needs.
  static bool eventually(const std::function<bool()>& condition);

  Scratch scratch_;
  std::vector<std::string> log_;
  core::Registry registry_;
  core::Environment environment_;
  core::Plant plant_;
  std::optional<core::Run> run_;
};

}  // namespace oreflow::testing
