cmake_minimum_required(VERSION 3.25)
project(oreflow VERSION 0.1.0 LANGUAGES CXX)

option(OREFLOW_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(OREFLOW_TESTS "Build the tests and benchmarks" ON)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)

# The build tree has the layout of an installation: the program finds its parts relative to itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(OREFLOW_PLUGIN_DIRECTORY ${PROJECT_BINARY_DIR}/lib/oreflow)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/oreflow)
foreach(shipped graphs models)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${shipped} ${PROJECT_BINARY_DIR}/share/oreflow/${shipped} SYMBOLIC)
endforeach()

# Adds every folder below `parent` that has a CMakeLists.txt.
function(add_subdirectories parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

add_subdirectory(sdk)
add_subdirectory(core)
add_subdirectories(plugins/shared)
add_subdirectories(plugins)

# The program and its plugins, without the tests.
get_property(plugins GLOBAL PROPERTY OREFLOW_PLUGINS)
add_custom_target(product DEPENDS oreflow ${plugins})
include(cmake/Install.cmake)

if(OREFLOW_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectories(bench)
endif()
