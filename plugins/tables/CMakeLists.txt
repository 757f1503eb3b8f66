find_package(Boost 1.74 REQUIRED COMPONENTS locale GLOBAL)
find_package(FastFloat REQUIRED GLOBAL)
pkg_check_modules(table_parsers REQUIRED IMPORTED_TARGET GLOBAL expat icu-uc minizip)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(tables SOURCES ${sources}
  LIBRARIES timezone date::date fmt::fmt Boost::locale FastFloat::fast_float PkgConfig::table_parsers TBB::tbb)
