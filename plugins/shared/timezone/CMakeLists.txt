find_package(date REQUIRED GLOBAL)
add_library(timezone STATIC time_zone.cpp)
target_include_directories(timezone PUBLIC ..)
target_link_libraries(timezone PUBLIC oreflow::sdk PRIVATE date::date-tz fmt::fmt)
