# For find_package(oreflow), in an installation or a build tree. It gives oreflow_add_plugin(), oreflow_install_plugin()
# and the targets oreflow::sdk, oreflow::testing and oreflow::program.
if(TARGET oreflow::sdk)
  return()
endif()
file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" OREFLOW_PREFIX)  # /lib may be a link to /usr/lib
get_filename_component(OREFLOW_PREFIX "${OREFLOW_PREFIX}/../../.." ABSOLUTE)

# Debian keeps OpenCV's CMake files in libopencv-dev, which pulls in Qt, VTK and Java.
find_path(OPENCV_INCLUDE_DIRECTORY opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_core_LIBRARY opencv_core REQUIRED)
find_library(OPENCV_imgproc_LIBRARY opencv_imgproc REQUIRED)

add_library(oreflow::sdk SHARED IMPORTED)
set_target_properties(oreflow::sdk PROPERTIES
  IMPORTED_LOCATION "${OREFLOW_PREFIX}/lib/liboreflow_sdk.so"
  INTERFACE_INCLUDE_DIRECTORIES "${OREFLOW_PREFIX}/include;${OPENCV_INCLUDE_DIRECTORY}"
  INTERFACE_LINK_LIBRARIES "${OPENCV_core_LIBRARY};${OPENCV_imgproc_LIBRARY}"
  INTERFACE_COMPILE_FEATURES cxx_std_20)

add_library(oreflow::testing STATIC IMPORTED)
set_target_properties(oreflow::testing PROPERTIES
  IMPORTED_LOCATION "${OREFLOW_PREFIX}/lib/liboreflow_testing.a"
  INTERFACE_LINK_LIBRARIES oreflow::sdk)

add_executable(oreflow::manifest IMPORTED)
set_target_properties(oreflow::manifest PROPERTIES IMPORTED_LOCATION "${OREFLOW_PREFIX}/libexec/oreflow-manifest")
add_executable(oreflow::program IMPORTED)
set_target_properties(oreflow::program PROPERTIES IMPORTED_LOCATION "${OREFLOW_PREFIX}/bin/oreflow")

include("${CMAKE_CURRENT_LIST_DIR}/OreflowPlugin.cmake")

# `cmake --install` then puts the plugin beside the program's own.
function(oreflow_install_plugin name)
  install(TARGETS ${name} DESTINATION "${OREFLOW_PREFIX}/lib/oreflow")
  install(FILES "$<TARGET_FILE_DIR:${name}>/${name}.manifest" DESTINATION "${OREFLOW_PREFIX}/lib/oreflow")
endfunction()
