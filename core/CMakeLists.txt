file(GLOB sources CONFIGURE_DEPENDS *.cpp graph/*.cpp registry/*.cpp runtime/*.cpp)
add_library(oreflow_core STATIC ${sources})
target_include_directories(oreflow_core PUBLIC .)
target_link_libraries(oreflow_core
  PUBLIC oreflow::sdk fmt::fmt Threads::Threads
  PRIVATE Boost::filesystem TBB::tbb ${CMAKE_DL_LIBS})
if(OREFLOW_SANITIZE)
  # TBB 2021.8's graph_task::destruct_and_deallocate casts a task after destroying it.
  set_source_files_properties(runtime/flow.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr)
endif()

pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
file(GLOB learning_sources CONFIGURE_DEPENDS learning/*.cpp)
add_library(oreflow_learning STATIC ${learning_sources})
target_link_libraries(oreflow_learning PUBLIC oreflow_core PRIVATE opencv::imgproc PkgConfig::xxhash TBB::tbb)

pkg_check_modules(report_jpeg REQUIRED IMPORTED_TARGET libturbojpeg)
file(GLOB report_sources CONFIGURE_DEPENDS report/*.cpp)
add_library(oreflow_report STATIC report/report.hpp ${report_sources})
set_target_properties(oreflow_report PROPERTIES LINKER_LANGUAGE CXX)
target_include_directories(oreflow_report PUBLIC .)
target_link_libraries(oreflow_report PUBLIC oreflow::sdk fmt::fmt PRIVATE PkgConfig::report_jpeg)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(oreflow ${cli_sources})
target_link_libraries(oreflow PRIVATE oreflow_learning oreflow_report Boost::program_options TBB::tbb)

# oreflow_add_part(NAME library...): the current folder's sources as oreflow_NAME. The program takes all of
# it, since attendants register themselves.
function(oreflow_add_part name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(oreflow_${name} STATIC ${sources})
  target_link_libraries(oreflow_${name} PUBLIC oreflow_core ${ARGN})
  target_link_libraries(oreflow PRIVATE oreflow_${name})
  set_property(TARGET oreflow PROPERTY LINK_LIBRARY_OVERRIDE_oreflow_${name} WHOLE_ARCHIVE)
endfunction()
add_subdirectories(.)

set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_DEFINITIONS OREFLOW_VERSION="${PROJECT_VERSION}")
