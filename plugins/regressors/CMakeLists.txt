file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(regressors SOURCES ${sources} LIBRARIES learners)
