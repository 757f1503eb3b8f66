#include "guard/guarded_node.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "registry/registry.hpp"

namespace oreflow::core {
namespace {

using Plant = Controller::Plant;

std::string setpoints_help(const Actuator& driver) {
  std::vector<std::string> keys = kLimitKeys;
  keys.emplace_back("column");
  for (std::string& key : driver.address_keys()) keys.push_back(std::move(key));
  return fmt::format("NAME: {{{}}}; each adds the columns NAME_advised and NAME_applied",
                     fmt::join(keys, ", "));
}

std::size_t number_column(const Setting& name, const Setup& setup) {
  const auto found = std::ranges::find(setup.input_columns, name.text, &ColumnInfo::name);
  if (found == setup.input_columns.end() || found->kind != ColumnKind::number)
    throw SettingError(name.where, fmt::format("the input has no number column '{}'{}", name.text,
                                               suggestion(name.text, names_of(setup.input_columns))));
  return found - setup.input_columns.begin();
}

NodeType guarded_type(detail::ActuatorType& driver) {
  driver.guard = [](std::unique_ptr<Actuator> made) -> std::unique_ptr<Node> {
    return std::make_unique<GuardedNode>(std::move(made));
  };
  return {.stateful = true,
          .sees_failures = true,
          .inputs = {*detail::Argument<Layers>::kInput, *detail::Argument<Record>::kInput},
          .result = port_type<Record>(),
          .create = driver.create,
          .call = detail::Signature<GuardedNode, Record, Layers, Record, Context>::call};
}

[[maybe_unused]] const bool kInstalled = (Registry::guarded_type = guarded_type) != nullptr;

}  // namespace

GuardedNode::GuardedNode(std::unique_ptr<Actuator> driver)
    : setpoints_(this, "setpoints", kRequired, setpoints_help(*driver), Scope::site),
      driver_(std::move(driver)) {
  for (const ParamBase* param : driver_->declared_params()) driver_params_.emplace_back(this, param->info());
}

Actuator::Setpoint GuardedNode::add_setpoint(const Setting& name, const Setting& entry, Setup& setup) {
  Setting map;
  read(entry, map);
  const std::vector<std::string> address_keys = driver_->address_keys();
  std::vector<std::string> known = kLimitKeys;
  known.emplace_back("column");
  known.insert(known.end(), address_keys.begin(), address_keys.end());
  Setting address{.kind = Setting::Kind::map, .where = name.where};
  for (std::size_t i = 0; i < map.keys.size(); ++i) {
    const Setting& key = map.keys[i];
    if (std::ranges::count(known, key.text) == 0)
      throw SettingError(key.where, fmt::format("unknown key '{}'{}", key.text, suggestion(key.text, known)));
    if (std::ranges::count(address_keys, key.text) > 0) address.set(key, map.items[i]);
  }
  const Limits& limits = settings_.limits.emplace_back(read_limits(name, map));
  const Setting* column = map.find("column");
  positions_.push_back(
      {number_column(column != nullptr ? *column : name, setup),
       setup.add_column({name.text + "_advised", "the latest wish, within the absolute limits"}),
       setup.add_column({name.text + "_applied", "as read back from the plant"})});
  return {name.text, limits.min, limits.max, address};
}

void GuardedNode::configure_driver(const std::vector<Actuator::Setpoint>& setpoints, Setup& setup) {
  auto shown = driver_params_.begin();
  for (ParamBase* param : driver_->declared_params()) param->assign((shown++)->setting());
  Setup own{.node_name = setup.node_name, .traits = setup.traits};
  driver_->attach(host(), own);
  const Actuator::Description driver = driver_->configure(setpoints);

  for (std::size_t i = 0; i < std::min(driver.grids.size(), setpoints.size()); ++i) {
    Limits& limits = settings_.limits[i];
    limits.grid = driver.grids[i];
    if (limits.grid.spacing > std::min(limits.step, limits.cumulative) * (1 + 1e-9))
      throw SettingError(setpoints_->keys[i].where,
                         fmt::format("'{}' could never move: its register counts in steps of {:g}, which its "
                                     "limits do not allow",
                                     limits.name, limits.grid.spacing));
  }
  std::set<std::string> seen;
  for (const std::string& name : settings_.registers = driver.registers) {
    if (!seen.insert(name).second) setpoints_.reject("two values are written to " + name);
    setup.claim(name, setpoints_);
  }
  if (driver.simulated)
    settings_.plant = Plant::simulated;
  else
    settings_.plant =
        setup.has_trait(kLive) && !setup.has_trait(kSimulated) ? Plant::real : Plant::out_of_reach;
}

void GuardedNode::prepare(Setup& setup) {
  if (setpoints_->keys.empty() || setpoints_->keys.size() > kMaxSetpoints)
    setpoints_.reject(fmt::format("name 1 to {}", kMaxSetpoints));
  std::vector<Actuator::Setpoint> setpoints;
  setpoints.reserve(setpoints_->keys.size());
  for (std::size_t i = 0; i < setpoints_->keys.size(); ++i)
    setpoints.push_back(add_setpoint(setpoints_->keys[i], setpoints_->items[i], setup));
  configure_driver(setpoints, setup);
  if (!lease_->empty()) lease_column_ = number_column(lease_.setting(), setup);
  if (*poll_s_ * 2 > *max_age_s_) max_age_s_.reject("it must be at least twice poll_s");

  settings_.node = setup.node_name;
  // Unless the plant is real, time passes only with the samples, so none is ever old.
  settings_.rules = {.max_age_s = settings_.plant == Plant::real ? *max_age_s_ : HUGE_VAL,
                     .max_quiet_s = max_quiet_s_->value_or(HUGE_VAL),
                     .confirm_s = *confirm_s_,
                     .long_hold_s = *long_hold_s_,
                     .needs_lease = lease_column_.has_value()};
}

void GuardedNode::start() {
  controller_.emplace(settings_, *driver_, host());
  if (settings_.plant != Plant::real) return;
  // So that a line which answers can be armed.
  controller_->exchange();
  host().every(*poll_s_, [this] { controller_->exchange(); });
}

void GuardedNode::finish(bool /*succeeded*/) { controller_->close(); }

void GuardedNode::judge_sample(const Sample& sample, Guard::Offer& offer) const {
  constexpr double kClockToleranceS = 1;
  if (settings_.plant == Plant::simulated) {
    if (sample.origin != Origin::simulated || !sample.time_s)
      offer.unfit = "the sample is not from a simulator";
  } else if (sample.origin != Origin::live) {
    offer.unfit = sample.origin == Origin::late ? "the sample is late" : "the sample is not live";
  } else if (!sample.time_s || !sample.wall_clock || !std::isfinite(*sample.time_s)) {
    offer.unfit = "the sample has no capture time";
  } else {
    offer.captured_s = *sample.time_s - wall_time_s();
    if (offer.captured_s > kClockToleranceS) offer.unfit = "the sample's time lies in the future";
  }
}

Record GuardedNode::operator()(const Layers& arrived, const Record& wishes, Context& context) {
  Guard::Offer offer;
  judge_sample(context.sample, offer);
  bool skipped = arrived.layers.size() < 2;
  for (const Positions& column : positions_)
    if (offer.wishes.emplace_back(wishes[column.wish].number())) skipped = false;
  if (context.verdict.quality != Quality::good)
    offer.fault = fmt::format("{} input: {}", name_of(context.verdict.quality), context.verdict.reason);
  else if (!skipped)
    offer.fault = "";
  if (lease_column_)
    offer.lease_until_s = wishes[*lease_column_].number().value_or(-HUGE_VAL) - wall_time_s();

  const Guard::Status status = controller_->offer(std::move(offer), context.sample);
  Record record{{state_, std::string(name_of(status.state))}};
  if (!status.reason.empty()) record.set(reason_, status.reason);
  for (std::size_t i = 0; i < positions_.size(); ++i) {
    record.set(positions_[i].advised, status.advised[i]);
    record.set(positions_[i].applied, status.applied[i]);
  }
  return record;
}

}  // namespace oreflow::core
