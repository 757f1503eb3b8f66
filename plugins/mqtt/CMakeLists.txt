pkg_check_modules(mosquitto REQUIRED IMPORTED_TARGET GLOBAL libmosquitto)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(mqtt SOURCES ${sources} LIBRARIES messages spool PkgConfig::mosquitto fmt::fmt)
