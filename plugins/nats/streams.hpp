// What oreflow keeps on the servers.
#pragma once

#include <cstdint>
#include <string>

namespace oreflow::nats {

struct StreamSpec {
  const char* name;
  const char* root;  // of its subjects
  int days;
  std::int64_t max_bytes = -1;
  bool keeps_last_only = false;  // of each subject

  std::string subject(const std::string& below) const { return std::string(root) + "." + below; }
};

inline constexpr int kStreamMb = 1000;

// Apart, so that frames never push records out.
inline constexpr StreamSpec kRecords{"OREFLOW_RECORDS", "oreflow.records", 7, kStreamMb * 1'000'000LL};
inline constexpr StreamSpec kFrames{"OREFLOW_FRAMES", "oreflow.frames", 7, kStreamMb * 1'000'000LL};
inline constexpr StreamSpec kTasks{"OREFLOW_TASKS", "oreflow.tasks", 30};
inline constexpr StreamSpec kResults{"OREFLOW_RESULTS", "oreflow.results", 30};
inline constexpr StreamSpec kLeases{"OREFLOW_LEASES", "oreflow.leases", 0, -1, true};

// Names the run of the line that sent a message of records or a frame.
inline constexpr const char* kRunHeader = "Oreflow-Run";

}  // namespace oreflow::nats
