add_library(overlap STATIC overlap.cpp)
target_include_directories(overlap PUBLIC ..)
target_link_libraries(overlap PUBLIC oreflow::sdk)
