file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/testing\\.cpp$")
add_library(oreflow_sdk SHARED ${sources})
add_library(oreflow::sdk ALIAS oreflow_sdk)
target_include_directories(oreflow_sdk PUBLIC include)
target_compile_features(oreflow_sdk PUBLIC cxx_std_20)
target_link_libraries(oreflow_sdk PUBLIC opencv::core PRIVATE opencv::imgproc fmt::fmt yaml-cpp ${CMAKE_DL_LIBS})
# Loops over a row's features, which -O2 leaves scalar. Neither option changes a result.
set_source_files_properties(src/estimator_scaling.cpp src/novelty_distance.cpp src/novelty_range.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")

# Static, to share the test program's own list of exports.
add_library(oreflow_testing STATIC src/testing.cpp)
add_library(oreflow::testing ALIAS oreflow_testing)
target_link_libraries(oreflow_testing PUBLIC oreflow::sdk)

add_executable(oreflow-manifest tools/manifest.cpp)
add_executable(oreflow::manifest ALIAS oreflow-manifest)
target_include_directories(oreflow-manifest PRIVATE include)
target_link_libraries(oreflow-manifest PRIVATE ${CMAKE_DL_LIBS})

include(cmake/OreflowPlugin.cmake)
