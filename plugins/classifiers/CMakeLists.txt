file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(classifiers SOURCES ${sources} LIBRARIES learners)
