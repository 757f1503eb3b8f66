file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(sides SOURCES ${sources})
