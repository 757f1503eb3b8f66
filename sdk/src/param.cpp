#include <fmt/format.h>

#include <algorithm>
#include <oreflow/errors.hpp>
#include <oreflow/node_base.hpp>

namespace oreflow {
namespace {

void check_bounds(const ParamInfo& info, const Setting& setting) {
  for (const Setting& item : setting.items) check_bounds(info, item);
  if (setting.kind != Setting::Kind::scalar) return;
  if (info.range) {
    double number = 0;
    read(setting, number);
    if (number < info.range->min || number > info.range->max)
      throw SettingError(setting.where, fmt::format("{} is out of range (use {} to {})", setting.text,
                                                    info.range->min, info.range->max));
  }
  if (!info.choices.empty() && std::ranges::count(info.choices, setting.text) == 0)
    throw SettingError(setting.where, fmt::format("unknown choice '{}'{}", setting.text,
                                                  suggestion(setting.text, info.choices)));
}

}  // namespace

std::string detail::number_text(double number) { return fmt::format("{}", number); }

ParamBase::ParamBase(Node* node, ParamInfo info) : info_(std::move(info)) { node->params_.push_back(this); }

void ParamBase::assign(const Setting& setting) {
  setting_ = setting;
  if (setting.kind == Setting::Kind::null) {
    if (info_.required) reject("a value is required (" + info_.help + ")");
    return;
  }
  try {
    store(setting);
    check_bounds(info_, setting);
  } catch (const SettingError& error) {
    throw SettingError(error.where, info_.name + ": " + error.what());
  }
}

void ParamBase::reject(const std::string& why) const {
  throw SettingError(setting_.where, info_.name + ": " + why);
}

}  // namespace oreflow
