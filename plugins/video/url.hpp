#pragma once

#include <oreflow/camera.hpp>

namespace oreflow::video {

// "user:password" as FFmpeg reads it from a URL; empty without a user.
std::string credentials_of(const CameraAddress& address);
std::string url_of(const CameraAddress& address);
void check_has_host(const CameraAddress& address);

}  // namespace oreflow::video
