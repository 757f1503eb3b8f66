#pragma once

#include <oreflow/setting.hpp>

namespace oreflow::history {

// A plant file's `history:`.
struct Settings {
  bool on = true;
  double max_mb = 2000;
  double vector_every_s = 5;
  double picture_every_s = 300;  // 0 for none
};

// Null is the defaults. Throws SettingError.
Settings read_settings(const Setting* setting);

}  // namespace oreflow::history
