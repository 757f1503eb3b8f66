# Apart from the video plugin, since libavdevice loads many libraries for sound and screens.
pkg_check_modules(avdevice REQUIRED IMPORTED_TARGET GLOBAL libavdevice)
oreflow_add_plugin(v4l2 SOURCES camera.cpp LIBRARIES ffmpeg PkgConfig::avdevice)
