find_package(GTest REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC
  oreflow::testing opencv::imgproc opencv::imgcodecs fmt::fmt GTest::gmock GTest::gtest
  PRIVATE PkgConfig::highway)
set_source_files_properties(support/files.cpp PROPERTIES
  COMPILE_DEFINITIONS OREFLOW_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")

# oreflow_add_tests(NAME library... [AT_ONCE N]): one program, test_NAME, of the current folder's sources.
# Tests that mostly wait, for time-outs and elections, can run N at once.
function(oreflow_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" AT_ONCE "")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  # The code under test is optimised; the tests themselves compile three times faster without.
  target_compile_options(test_${name} PRIVATE -O0)
  target_link_libraries(test_${name} PRIVATE ${given_UNPARSED_ARGUMENTS} test_support GTest::gtest_main)
  if(given_AT_ONCE)
    add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/support/run ${given_AT_ONCE} $<TARGET_FILE:test_${name}>)
  else()
    add_test(NAME ${name} COMMAND test_${name})
  endif()
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

add_subdirectories(.)
