#pragma once

#include "graph/document.hpp"

namespace oreflow::core {

// What was changed in a line while it ran. It lies beside the graph, so that the user's own file, with its
// comments, is never rewritten.
struct SiteFile {
  Setting params;  // keys as for --set
  std::string model;
  std::string replaces;  // the digest of the model that was given when `model` was promoted

  // Empty where there is no such file. Throws SettingError.
  static SiteFile read(const std::filesystem::path& path);
  void write(const std::filesystem::path& path) const;
  // A null value takes a setting back.
  void merge(const Setting& settings);
  // `given` is the model of the plant file or of --model.
  void promote(const std::string& promoted, const std::string& given);
  // The later choice holds: a promoted model gives way once another model is given.
  bool model_holds_over(const std::string& given) const;
};

}  // namespace oreflow::core
