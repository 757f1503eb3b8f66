#pragma once

#include "cli/given.hpp"
#include "learning/study.hpp"

namespace oreflow::cli {

// The words after a command, read.
struct Arguments {
  std::vector<std::string> words;
  Given given;                     // every option, a command's own among them
  std::vector<std::string> names;  // graphs, or node types
  std::vector<core::Override> overrides;
  int threads = 1;
  std::string model;
  std::string report;
  core::StudyOptions study;
  bool json = false;
};

// Both know the options that the named command takes.
Arguments parse_arguments(const std::string& command, const std::vector<std::string>& words);
std::string options_help(const std::string& command);

}  // namespace oreflow::cli
