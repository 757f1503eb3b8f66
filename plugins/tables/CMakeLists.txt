find_package(Boost 1.74 REQUIRED COMPONENTS locale GLOBAL)
find_package(FastFloat REQUIRED GLOBAL)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(xlsx_parsers REQUIRED IMPORTED_TARGET GLOBAL liborcus-0.17 minizip)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(tables SOURCES ${sources}
  LIBRARIES timezone date::date fmt::fmt Boost::locale FastFloat::fast_float ${CSV_LIBRARY} PkgConfig::xlsx_parsers)
