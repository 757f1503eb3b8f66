file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(selectors SOURCES ${sources} LIBRARIES learners)
