file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(video SOURCES ${sources} LIBRARIES ffmpeg)
