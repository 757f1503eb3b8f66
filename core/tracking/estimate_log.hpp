#pragma once

#include <cmath>
#include <list>

#include "history/history.hpp"
#include "runtime/line.hpp"
#include "tracking/shadow.hpp"

namespace oreflow::core {
class Correction;
}

namespace oreflow::tracking {

// Listens to a line, and keeps what each predictor of its model and of a shadow says, at most once a second.
class EstimateLog {
 public:
  // Of one predictor.
  struct Series {
    core::ModelTarget target;
    std::string key;  // in the history; a model that is trained again gets another
    std::optional<double> window_s;
    std::size_t node = 0;
    std::size_t column = 0;
    core::Correction* correction = nullptr;  // of a regressor in service
    std::atomic<double> bias = 0;

    void set_bias(double value);

   private:
    friend class EstimateLog;
    std::optional<history::Estimate> latest_;
    std::vector<history::Estimate> unsaved_;
  };

  // Throws as Shadow does.
  EstimateLog(core::Line& line, const core::Model& model, const core::Model* shadow,
              const core::Document& document, core::Environment& environment);

  std::list<Series>& in_service() { return in_service_; }
  // Null where no shadow has that target.
  const Series* shadow_of(const std::string& target) const;
  std::optional<history::Estimate> latest(const Series& series);
  // Gives the time up to which everything has been saved; empty before the first sample.
  std::optional<double> save(history::History& history);

 private:
  double time_of(const Sample& sample) const;
  void note(Series& series, double time_s, const Record* record, Quality quality);
  void listen_for_shadow(core::Line& line);

  const bool live_;
  std::optional<Shadow> shadow_;
  double shadow_answered_s_ = -HUGE_VAL;
  std::list<Series> in_service_;
  std::list<Series> in_shadow_;
  std::mutex mutex_;  // for what the series hold back, and `seen_s_`
  std::optional<double> seen_s_;
  std::vector<core::Line::Tap> taps_;
};

}  // namespace oreflow::tracking
