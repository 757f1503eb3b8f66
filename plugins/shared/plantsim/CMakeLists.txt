pkg_check_modules(plantsim_http REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
add_library(plantsim STATIC camera.cpp options.cpp plant.cpp plc.cpp)
target_include_directories(plantsim PUBLIC ..)
target_link_libraries(plantsim PUBLIC oreflow::sdk
  PRIVATE imageio modbuslink fmt::fmt PkgConfig::plantsim_http)
