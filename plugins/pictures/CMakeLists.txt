file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(pictures SOURCES ${sources} LIBRARIES imageio opencv::imgcodecs)
