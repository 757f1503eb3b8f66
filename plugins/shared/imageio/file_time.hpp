#pragma once

#include <string>

namespace oreflow::imageio {

// "20240301T120000.250000Z": a Unix time for a file's name, which source.frames reads back.
std::string file_time(double unix_time_s);

}  // namespace oreflow::imageio
