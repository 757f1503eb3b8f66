add_library(sobel STATIC sobel.cpp)
target_include_directories(sobel PUBLIC ..)
target_link_libraries(sobel PUBLIC opencv::core PRIVATE PkgConfig::highway)
