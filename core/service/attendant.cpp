#include "service/attendant.hpp"

#include <nlohmann/json.hpp>

namespace oreflow::core {
namespace {

std::vector<AttendantKind::Description>& kinds() {
  static std::vector<AttendantKind::Description> list;
  return list;
}

}  // namespace

nlohmann::json Attendant::answer(const nlohmann::json& /*request*/) { return {}; }

AttendantKind::AttendantKind(Description description) { kinds().push_back(std::move(description)); }

const std::vector<AttendantKind::Description>& AttendantKind::all() { return kinds(); }

}  // namespace oreflow::core
