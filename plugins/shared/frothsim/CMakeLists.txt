file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(frothsim STATIC ${sources})
target_include_directories(frothsim PUBLIC ..)
target_link_libraries(frothsim PUBLIC opencv::core PRIVATE opencv::imgproc PkgConfig::highway)
