#pragma once

#include "graph/document.hpp"

namespace oreflow::core {

// What was changed in a line while it ran. It lies beside the graph, so that the user's own file, with its
// comments, is never rewritten.
struct SiteFile {
  Setting params;  // keys as for --set
  std::string model;

  // Empty where there is no such file. Throws SettingError.
  static SiteFile read(const std::filesystem::path& path);
  void write(const std::filesystem::path& path) const;
  // A null value takes a setting back.
  void merge(const Setting& settings);
};

}  // namespace oreflow::core
