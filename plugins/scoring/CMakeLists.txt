file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(scoring SOURCES ${sources} LIBRARIES overlap imageio opencv::imgproc)
