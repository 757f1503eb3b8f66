pkg_check_modules(libmodbus REQUIRED IMPORTED_TARGET GLOBAL libmodbus)
add_library(modbuslink STATIC client.cpp look_up.cpp server.cpp tag.cpp)
target_include_directories(modbuslink PUBLIC ..)
target_link_libraries(modbuslink PUBLIC oreflow::sdk Threads::Threads PRIVATE PkgConfig::libmodbus)
