#pragma once

#include <string>

namespace oreflow {

// The path of a file that comes with the product, such as "models/bubbles.onnx", wherever that is installed.
std::string shipped_file(const std::string& relative);

}  // namespace oreflow
