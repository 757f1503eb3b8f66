find_library(SVM_LIBRARY svm REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(learners STATIC ${sources})
target_include_directories(learners PUBLIC ..)
# Loops over a row, which -O2 leaves scalar. Neither option changes a result.
target_compile_options(learners PRIVATE -ftree-vectorize -fno-trapping-math)
target_link_libraries(learners PUBLIC oreflow::sdk PRIVATE Eigen3::Eigen PkgConfig::highway ${SVM_LIBRARY})
