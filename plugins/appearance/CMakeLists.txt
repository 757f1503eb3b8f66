file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(appearance SOURCES ${sources} LIBRARIES PkgConfig::highway)
# Highway includes each kernel's file again by name, once for every instruction set.
target_include_directories(appearance_objects PUBLIC .)
