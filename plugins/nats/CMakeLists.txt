pkg_check_modules(libnats REQUIRED IMPORTED_TARGET GLOBAL libnats)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(nats SOURCES ${sources} LIBRARIES imageio messages spool PkgConfig::libnats fmt::fmt)
