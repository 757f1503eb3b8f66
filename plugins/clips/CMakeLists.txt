file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(clips SOURCES ${sources} LIBRARIES imageio output fmt::fmt)
