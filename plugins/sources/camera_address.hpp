#pragma once

#include <oreflow/camera.hpp>

namespace oreflow::sources {

// A password may be typed bare: it ends at the last '@', unless it starts like a port and a path.
CameraAddress parse_camera_address(const std::string& uri);

// For rows, logs and alarms: without user and password, also one that a camera takes in its path or query.
std::string shown_name(const CameraAddress& address);

}  // namespace oreflow::sources
