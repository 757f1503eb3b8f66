file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(sources SOURCES ${sources} LIBRARIES imageio timezone fmt::fmt)
