#pragma once

#include "learning/study.hpp"

namespace oreflow::cli {

// Ends the program with status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The words after a command, read.
struct Arguments {
  std::vector<std::string> words;
  std::vector<std::string> names;  // graphs, or node types
  std::vector<core::Override> overrides;
  int threads = 1;
  std::string model;
  std::string report;
  core::StudyOptions study;
  bool json = false;
  bool refit = false;
  bool markdown = false;
  bool help = false;
};

// Both know the options that the named command takes.
Arguments parse_arguments(const std::string& command, const std::vector<std::string>& words);
std::string options_help(const std::string& command);

}  // namespace oreflow::cli
