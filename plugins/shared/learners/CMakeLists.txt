find_library(SVM_LIBRARY svm REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(learners STATIC ${sources})
target_include_directories(learners PUBLIC ..)
target_link_libraries(learners PUBLIC oreflow::sdk PRIVATE Eigen3::Eigen PkgConfig::highway ${SVM_LIBRARY})
# The kernels keep vectors in arrays, which Arm's SVE does not allow.
target_compile_definitions(learners PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
