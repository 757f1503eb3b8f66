file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(simulators SOURCES ${sources} LIBRARIES frothsim fmt::fmt)
target_include_directories(simulators_objects INTERFACE .)
