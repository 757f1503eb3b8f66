pkg_check_modules(ffmpeg REQUIRED IMPORTED_TARGET GLOBAL libavcodec libavformat libavutil libswscale)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(video SOURCES ${sources} LIBRARIES imageio PkgConfig::ffmpeg)
