// What a line with actuators answers, through Desk::ask or ask_line.
//
// control      {actuators: [{node, type, simulated, armed, healthy,
//                            state: advising|armed|holding|suspended, reason,
//                            setpoints: [{name, advised, actual (each null where unknown), min, max, step,
//                                         rate_per_s, cumulative, cumulative_s, deadband, dwell_s}]}]}
// arm, disarm  of the "node" of that name, or else of all the line's actuators, by "who". They answer as
//              `control` does, and write the audit log themselves. An `arm` that is refused throws with the
//              reason, and arms none. Once `disarm` has answered, no write is under way.
//
// A line without actuators has no attendant for these.
#pragma once

namespace oreflow::core {

inline constexpr const char* kAskControl = "control";
inline constexpr const char* kAskArm = "arm";
inline constexpr const char* kAskDisarm = "disarm";

}  // namespace oreflow::core
