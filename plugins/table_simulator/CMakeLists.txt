file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(table_simulator SOURCES ${sources} LIBRARIES tablesim plantsim imageio fmt::fmt)
