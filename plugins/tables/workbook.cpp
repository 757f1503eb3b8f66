#include "workbook.hpp"

namespace oreflow::tables {

std::vector<Sheet> read_workbook(const std::string& /*path*/) {
  throw std::runtime_error("workbooks cannot be read: save it as CSV");
}

}  // namespace oreflow::tables
