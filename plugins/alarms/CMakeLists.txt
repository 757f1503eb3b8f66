file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(alarms SOURCES ${sources} LIBRARIES fmt::fmt)
