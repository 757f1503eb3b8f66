// Files that would take all memory or time, given to the program under a cap on both.
#include "support/program.hpp"

namespace oreflow::testing {
namespace {

// The text `count` times, with # as the number and @ as the one before.
std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int i = 1; i <= count; ++i)
    for (const char letter : text)
      all += letter == '#'   ? std::to_string(i)
             : letter == '@' ? std::to_string(i - 1)
                             : std::string(1, letter);
  return all;
}

class Limits : public ProgramTest {
 protected:
  // Seconds of processor time, which a busy machine stretches far less than those of the clock.
  void refused(const std::string& arguments, const std::string& words) const {
    refuse("ulimit -v 700000 -t 2; oreflow " + arguments, 2, words);
  }
  void refused_file(const std::string& yaml, const std::string& words) const {
    write("file.yaml", "oreflow: 1\n" + yaml);
    refused("check file.yaml", words);
  }

  // 65,535 values in all.
  const std::string aliases_ = "{p0: &p0 [x]" + repeated(", p#: &p# [*p@, *p@]", 13) + "}";
};

TEST_F(Limits, Aliases) {
  refused_file("params:\n  p0: &p0 x\n" + repeated("  p#: &p# [*p@, *p@, *p@]\n", 40),
               "with aliases expanded");
  refused("test file.yaml", "with aliases expanded");
  refused_file("help: " + repeated("&a# [", 30) + repeated("x,", 20'000) + repeated("]", 30),
               "with aliases expanded");
}

TEST_F(Limits, Nesting) {
  refused_file("help: " + std::string(100'000, '['), "32 levels of nesting");
  refused_file("help:\n" + repeated("- ", 1'000'000), "32 levels of nesting");
  refused_file("help: " + std::string(4'000'000, '['), "400000 punctuation marks");
  refused_file("params:\n  p0: x\n" + repeated("  p#: [$p@]\n", 5000), "32 levels of nesting");
}

TEST_F(Limits, Parameters) {
  refused_file("params:\n  p0: []\n" + repeated("  p#: [$p@, $p@]\n", 30), "with parameters filled in");
  refused_file("params:\n  p0: x\n" + repeated("  p#: $p@$p@\n", 40), "with parameters filled in");
  refused_file("params:\n  p: " + repeated("${", 100'000), "is not closed");
  refused_file("params:\n" + repeated("  p#: $q#\n", 5000), "unknown graph parameter 'q1'");
}

TEST_F(Limits, Includes) {
  write("a.yaml", "oreflow: 1\ninclude: link.yaml");
  succeed("ln -s file.yaml link.yaml; mkfifo pipe.yaml");
  refused_file("include: a.yaml", "include cycle");
  refused_file("include: pipe.yaml", "not a plain file");

  for (int i = 1; i <= 40; ++i)
    write(std::to_string(i) + ".yaml",
          "oreflow: 1\ninclude: [" + repeated(std::to_string(i - 1) + ".yaml,", 2) + "]");
  write("0.yaml", "oreflow: 1");
  refused_file("include: 40.yaml", "256 includes");
  write("0.yaml", "oreflow: 1\nhelp: " + aliases_);
  refused_file("include: 7.yaml", "with all includes");
  write("0.yaml", "oreflow: 1\n#" + std::string(3'000'000, ' '));
  refused_file("include: 7.yaml", "bytes of includes");
}

TEST_F(Limits, Plants) {
  const std::string lines = "\nlines:\n" + repeated("  cell-#: {}\n", 1000);
  refused_file("defaults: {graph: monitor, params: " + aliases_ + "}" + lines, "given to every line");
  write("large.yaml", "oreflow: 1\nparams: " + aliases_);
  refused_file("defaults: {graph: large.yaml}" + lines, "in the graphs of all lines");
  refused_file("defaults: {graph: monitor}" + lines + "  another: {}", "1000 lines");
}

TEST_F(Limits, Nodes) {
  refused_file("nodes:\n" + repeated("  n#: {}\n", 10'001), "10000 nodes");
  refused_file("nodes:\n" + repeated("  node#: {type: filter.region, in: noed#}\n", 5000),
               "there may be more than these");
}

TEST_F(Limits, WhatIsNoGraph) {
  succeed("truncate -s 20G huge.yaml; mkdir frames; printf '\\377\\330\\377\\340\\0' > frame.jpg");
  for (const std::string command : {"check ", "run ", "test "}) {
    refused(command + "huge.yaml", "4194304 bytes");
    refused(command + "/dev/zero", "4194304 bytes");
    refused(command + "frames", "is a folder");
    refused(command + "frame.jpg", "not a text file");
  }
}

}  // namespace
}  // namespace oreflow::testing
