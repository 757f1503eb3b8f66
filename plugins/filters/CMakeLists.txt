pkg_check_modules(muparser REQUIRED IMPORTED_TARGET GLOBAL muparser)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(filters SOURCES ${sources} LIBRARIES opencv::imgproc fmt::fmt PkgConfig::muparser)
