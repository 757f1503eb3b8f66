#include "service/plant_service.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <oreflow/errors.hpp>

namespace oreflow::core {
namespace {

using namespace std::chrono_literals;

const std::string kRefused = "line/reload";

}  // namespace

// One at a time, and the run does not end meanwhile.
class PlantService::Change {
 public:
  explicit Change(PlantService& service) : service_(service), alone_(service.reloading_) { mark(true); }
  ~Change() { mark(false); }

 private:
  void mark(bool changing) {
    const std::scoped_lock lock(service_.mutex_);
    service_.changing_ = changing;
    service_.line_ended_.notify_all();
  }

  PlantService& service_;
  std::scoped_lock<std::mutex> alone_;
};

PlantService::PlantService(RosterRequest request, std::vector<CheckedLine> lines, Environment& environment,
                           int threads, Station::Options options)
    : request_(std::move(request)), works_{environment, threads}, options_(std::move(options)) {
  options_.on_end = [this] {
    const std::scoped_lock lock(mutex_);
    line_ended_.notify_all();
  };
  for (CheckedLine& line : lines) add(std::make_shared<Station>(std::move(line), works_, options_));
}

void PlantService::add(const std::shared_ptr<Station>& station) {
  stations_.push_back(station);
  by_name_[station->name()] = station;
}

PlantService::~PlantService() { stop(); }

void PlantService::start() {
  if (options_.in_child || !stations_.at(0)->plan()->spec.in_plant_file) start_all_or_none(stations_);
  for (const auto& station : stations_) station->go();
}

bool PlantService::wait_for(Clock::duration patience) {
  std::unique_lock lock(mutex_);
  return line_ended_.wait_for(
      lock, patience, [&] { return !changing_ && std::ranges::all_of(stations_, &Station::has_ended); });
}

void PlantService::stop() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  for (const auto& station : stations_) station->stop();
}

void PlantService::give_up() {
  std::vector<std::jthread> side_by_side;
  for (const auto& station : stations())
    if (!station->has_ended()) side_by_side.emplace_back([station] { station->give_up(); });
}

std::vector<LineReport> PlantService::reports() const {
  std::vector<LineReport> reports;
  for (const auto& station : stations()) reports.push_back(station->report());
  return reports;
}

bool PlantService::is_held() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(stations_, &Station::is_held) || std::ranges::any_of(held_, &Station::is_held);
}

PlantService::Stations PlantService::stations() const {
  const std::scoped_lock lock(mutex_);
  return stations_;
}

std::shared_ptr<Station> PlantService::find(const std::string& line) const {
  const std::scoped_lock lock(mutex_);
  const auto found = by_name_.find(line);
  return found != by_name_.end() ? found->second : nullptr;
}

std::shared_ptr<Station> PlantService::station(const std::string& line) const {
  if (auto found = find(line)) return found;
  throw std::runtime_error("no line is named '" + line + "'");
}

std::vector<LineSpec> PlantService::lines() const {
  std::vector<LineSpec> specs;
  for (const auto& station : stations()) specs.push_back(station->plan()->spec);
  return specs;
}

nlohmann::json PlantService::ask(const std::string& line, const nlohmann::json& request) {
  return station(line)->ask(request);
}

Document PlantService::document(const std::string& line) const { return station(line)->plan()->document; }

void PlantService::refuse(const std::string& line, const std::string& why) {
  const bool runs = find(line) != nullptr;
  works_.environment.log(
      LogLevel::error,
      fmt::format("{}: {}:\n{}", line, runs ? "not reloaded, and runs on as it was" : "not started", why));
  if (runs)
    works_.environment.alarms.raise(line, kRefused, "its files have changed, but it runs as it was: " + why);
}

void PlantService::end_lines_but(const std::vector<CheckedLine>& wanted) {
  std::set<std::string> names;
  for (const CheckedLine& line : wanted) names.insert(line.plan->spec.name);
  for (const auto& station : stations()) {
    const std::string& name = station->name();
    if (names.contains(name)) continue;
    station->stop();
    std::unique_lock lock(mutex_);
    if (!line_ended_.wait_for(lock, 4s, [&] { return station->has_ended(); })) {
      lock.unlock();
      station->give_up();
      lock.lock();
    }
    std::erase(stations_, station);
    by_name_.erase(name);
    if (station->is_held()) held_.push_back(station);
    works_.environment.log(LogLevel::warning, name + ": removed");
  }
}

void PlantService::apply(CheckedLine line) {
  const std::shared_ptr<const LinePlan> plan = line.plan;
  const std::string& name = plan->spec.name;
  if (const auto running = find(name)) {
    if (running->plan()->fingerprint == plan->fingerprint) return;
    running->replace(std::move(line));
    return works_.environment.log(LogLevel::warning, name + ": reloaded");
  }
  const auto added = std::make_shared<Station>(std::move(line), works_, options_);
  const std::scoped_lock lock(mutex_);
  if (stopping_) return;
  add(added);
  added->go();
  works_.environment.log(LogLevel::warning, name + ": added");
}

void PlantService::reload() {
  const Change change(*this);
  Roster roster = read_roster(request_);
  // A plant file that cannot be read, or has lost its lines, looks like one wrong graph.
  if (!roster.of_plant_file) {
    const Errors& why = roster.lines.empty() ? roster.errors : roster.lines[0].errors;
    throw std::runtime_error(why.empty() ? "the plant file has no 'lines:'" : errors_text(why));
  }
  Errors& errors = roster.errors;
  LineChecker checker(works_.environment, true);
  std::vector<CheckedLine> lines;
  std::set<std::string> wrong;
  for (const Draft& draft : roster.lines) {
    Errors own;
    CheckedLine line = checker.check(draft, own);
    if (!own.empty()) {
      refuse(draft.spec.name, errors_text(own));
      wrong.insert(draft.spec.name);
      const auto running = find(draft.spec.name);
      if (!running) continue;
      own.clear();
      line = checker.check_again(running->plan(), own);
    }
    lines.push_back(std::move(line));
  }
  if (errors.empty()) checker.check_together(lines, true, errors);
  if (!errors.empty()) {
    works_.environment.log(LogLevel::error, "nothing was reloaded:\n" + errors_text(errors));
    return;
  }
  end_lines_but(lines);
  for (CheckedLine& line : lines) {
    const std::string name = line.plan->spec.name;
    if (wrong.contains(name)) continue;
    try {
      apply(std::move(line));
      works_.environment.alarms.clear(name, kRefused);
    } catch (...) {
      refuse(name, current_error());
    }
  }
  works_.environment.log(LogLevel::warning, "reload done");
}

void PlantService::change(const std::string& line, const Setting& settings, const std::string& model) {
  const Change change(*this);
  const std::filesystem::path path = station(line)->plan()->spec.site_file;
  const SiteFile before = SiteFile::read(path);
  SiteFile site = before;
  site.merge(settings);
  if (!model.empty()) site.promote(model, read_line(request_, line, {}).spec.model);

  Errors errors;
  LineChecker checker(works_.environment, true);
  std::vector<CheckedLine> lines;
  lines.push_back(checker.check(read_line(request_, line, site), errors));
  if (errors.empty()) {
    Errors not_of_this_change;
    for (const auto& other : stations())
      if (other->name() != line) lines.push_back(checker.check_again(other->plan(), not_of_this_change));
    checker.check_together(lines, true, errors);
  }
  if (!errors.empty()) throw std::runtime_error(errors_text(errors));

  site.write(path);
  try {
    apply(std::move(lines[0]));
  } catch (...) {
    before.write(path);
    throw;
  }
}

}  // namespace oreflow::core
