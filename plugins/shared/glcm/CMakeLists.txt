add_library(glcm STATIC glcm.cpp quad_counts.cpp)
target_include_directories(glcm PUBLIC .. PRIVATE .)
target_link_libraries(glcm PUBLIC opencv::core PRIVATE PkgConfig::highway)
