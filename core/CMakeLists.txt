file(GLOB sources CONFIGURE_DEPENDS *.cpp graph/*.cpp registry/*.cpp runtime/*.cpp)
add_library(oreflow_core STATIC ${sources})
target_include_directories(oreflow_core PUBLIC .)
target_link_libraries(oreflow_core
  PUBLIC oreflow::sdk fmt::fmt Threads::Threads
  PRIVATE Boost::filesystem TBB::tbb ${CMAKE_DL_LIBS})

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(oreflow ${cli_sources})
target_link_libraries(oreflow PRIVATE oreflow_core Boost::program_options TBB::tbb)
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_DEFINITIONS OREFLOW_VERSION="${PROJECT_VERSION}")
add_dependencies(product oreflow)
