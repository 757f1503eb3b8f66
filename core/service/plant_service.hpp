#pragma once

#include "runtime/running.hpp"
#include "service/desk.hpp"
#include "service/station.hpp"

namespace oreflow::core {

// The lines of one `oreflow run`.
class PlantService final : public Running, public Desk {
 public:
  PlantService(RosterRequest request, std::vector<CheckedLine> lines, Environment& environment, int threads,
               Station::Options options = {});
  ~PlantService() override;

  // Lines of a plant file start each on its own, and one that cannot is no reason to throw.
  void start() override;
  bool wait_for(Clock::duration patience) override;
  void stop() override;
  void give_up() override;
  std::vector<LineReport> reports() const override;
  // Whether a node that never returned keeps this from being destroyed.
  bool is_held() const;

  // Reads the files again, and replaces, adds and ends lines to match. A line that is now wrong runs on as it
  // was.
  void reload();

  const StateFolder& state() const override { return works_.environment.state; }
  std::vector<LineSpec> lines() const override;
  nlohmann::json ask(const std::string& line, const nlohmann::json& request) override;
  Document document(const std::string& line) const override;
  void change(const std::string& line, const Setting& settings, const std::string& model) override;

 private:
  using Stations = std::vector<std::shared_ptr<Station>>;

  class Change;

  void add(const std::shared_ptr<Station>& station);
  Stations stations() const;
  std::shared_ptr<Station> find(const std::string& line) const;
  std::shared_ptr<Station> station(const std::string& line) const;
  void refuse(const std::string& line, const std::string& why);
  void end_lines_but(const std::vector<CheckedLine>& wanted);
  void apply(CheckedLine line);

  const RosterRequest request_;
  Works works_;
  Station::Options options_;
  std::mutex reloading_;
  mutable std::mutex mutex_;
  std::condition_variable line_ended_;
  bool stopping_ = false;
  bool changing_ = false;
  Stations stations_;
  std::map<std::string, std::shared_ptr<Station>> by_name_;
  Stations held_;  // no longer wanted, but with a node that has not returned
};

}  // namespace oreflow::core
