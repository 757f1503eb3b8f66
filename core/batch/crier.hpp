#pragma once

#include <mutex>
#include <thread>

#include "batch/notes.hpp"
#include "batch/servers.hpp"

namespace oreflow::batch {

// Offers a job to whatever workers there are, at least once a second until it is destroyed, and hears their
// replies.
class Crier {
 public:
  struct Heard {
    std::size_t willing = 0;  // workers, of late
    std::string refusal;      // the latest
    double refused_s = 0;     // steady time of the first
    double accepted_s = 0;    // of the last reply that was none
    double busy_s = 0;        // when such a worker last had a clip
  };

  Crier(WorkQueue& queue, Tender tender, core::Log log);
  Heard heard() const;

 private:
  void keep_offering(const std::stop_token& stop);
  void note(const Reply& reply);

  WorkQueue& queue_;
  Tender tender_;
  core::Log log_;

  mutable std::mutex mutex_;
  Heard heard_;
  std::map<std::string, double> willing_;  // when each last replied
  Names refusing_;
  std::jthread thread_;
};

}  // namespace oreflow::batch
