file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(opcua SOURCES ${sources} LIBRARIES messages fmt::fmt)
