pkg_check_modules(aravis REQUIRED IMPORTED_TARGET GLOBAL aravis-0.8)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(gige SOURCES ${sources} LIBRARIES imageio opencv::imgproc PkgConfig::aravis)
