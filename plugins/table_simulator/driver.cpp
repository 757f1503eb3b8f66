#include <algorithm>
#include <oreflow/actuator.hpp>
#include <oreflow/errors.hpp>

#include "link.hpp"

namespace oreflow::table_simulator {
namespace {

using tablesim::kDrives;

class TableDriver : public Actuator {
 public:
  Description configure(const std::vector<Setpoint>& setpoints) override {
    std::vector<std::string> names(kDrives.size());
    std::ranges::transform(kDrives, names.begin(), &tablesim::Drive::name);
    for (const Setpoint& setpoint : setpoints) {
      const std::size_t drive = std::ranges::find(names, setpoint.name) - names.begin();
      if (drive == names.size())
        throw SettingError(setpoint.address.where, "the table has no setting '" + setpoint.name + "'" +
                                                       suggestion(setpoint.name, names));
      members_.push_back(kDrives[drive].member);
    }
    if (const auto offered = std::exchange(Meeting::of(host())->offered, {}).lock()) link_ = offered;
    link_->driven = true;
    return {.simulated = true};
  }

  Reading read() override {
    const std::scoped_lock lock(link_->mutex);
    Reading reading;
    for (const auto member : members_) reading.values.emplace_back(table().commanded().*member);
    return reading;
  }

  void write(std::size_t setpoint, double value) override {
    const std::scoped_lock lock(link_->mutex);
    tablesim::Settings settings = table().commanded();
    settings.*members_[setpoint] = value;
    table().command(settings);
  }

 private:
  tablesim::Table& table() const {
    if (!link_->table) throw std::runtime_error("the input is not a run of sim:table");
    return *link_->table;
  }

  std::shared_ptr<Link> link_ = std::make_shared<Link>();
  std::vector<double tablesim::Settings::*> members_;
};

}  // namespace

OREFLOW_ACTUATOR(
    TableDriver, "actuator.table",
    "Moves the water, slope, stroke and rate of the line's sim:table, in lockstep with its frames");

}  // namespace oreflow::table_simulator
