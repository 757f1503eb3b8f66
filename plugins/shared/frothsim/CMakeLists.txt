file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(frothsim STATIC ${sources})
target_include_directories(frothsim PUBLIC ..)
target_link_libraries(frothsim PUBLIC opencv::core PRIVATE opencv::imgproc PkgConfig::highway)
# SSSE3 would add build time for processors that no plant still has. The kernels keep
# vectors in structs, which Arm's SVE does not allow.
target_compile_definitions(frothsim PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
