find_package(ZLIB REQUIRED)
add_library(fuzz_harness STATIC harness.cpp)
target_include_directories(fuzz_harness PUBLIC
  ${PROJECT_SOURCE_DIR}/core ${PROJECT_SOURCE_DIR}/plugins ${PROJECT_SOURCE_DIR}/plugins/shared)
target_link_libraries(fuzz_harness PUBLIC oreflow::testing fmt::fmt)
set_source_files_properties(messages.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/sdk/src)

set(harnesses settings tables models pictures messages)
set(settings_libraries yaml-cpp)
set(tables_libraries tables_objects)
set(models_libraries classifiers_objects regressors_objects)
set(pictures_libraries pictures_objects timezone ZLIB::ZLIB)
set(messages_libraries messages spool)

if(NOT OREFLOW_FUZZ)
  # Two small files of the web server, which spare the rest of it.
  add_executable(test_fuzz replay_test.cpp libfuzzer.cpp ../../core/web/message.cpp ../../core/web/policy.cpp)
  foreach(harness IN LISTS harnesses)
    target_sources(test_fuzz PRIVATE ${harness}.cpp)
    target_link_libraries(test_fuzz PRIVATE ${${harness}_libraries})
  endforeach()
  target_compile_options(test_fuzz PRIVATE -O0)
  target_link_libraries(test_fuzz PRIVATE fuzz_harness oreflow_history modbuslink simulators_objects sources_objects
    video_objects test_support GTest::gtest_main)
  add_test(NAME fuzz COMMAND test_fuzz)
  set_tests_properties(fuzz PROPERTIES TIMEOUT 900)
  return()
endif()

# Of large libraries, a fuzzer compiles only the files that it calls, and what else those refer to stays
# unresolved. A jump to address 0 means that a file is missing here.
set(settings_sources core/graph/document core/graph/parameters core/yaml_file core/learning/files
  core/service/attendant core/service/plant_file core/service/site_file plugins/shared/modbuslink/tag)
set(tables_sources core/learning/label*)
set(models_sources core/learning/cbor core/learning/feature_cache core/learning/files core/learning/model)
set(pictures_sources plugins/shared/frothsim/states plugins/simulators/froth_options plugins/sources/camera_address
  plugins/sources/name_time plugins/video/jpeg_stream plugins/video/url)
set(messages_sources core/history/tally core/web/message core/web/policy)

add_library(fuzz_entry OBJECT libfuzzer.cpp)
foreach(harness IN LISTS harnesses)
  list(TRANSFORM ${harness}_sources REPLACE "^.+$" "${PROJECT_SOURCE_DIR}/\\0.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_executable(fuzz_${harness} ${harness}.cpp ${sources})
  target_link_libraries(fuzz_${harness} PRIVATE fuzz_entry ${${harness}_libraries} fuzz_harness xxhash)
  target_link_options(fuzz_${harness} PRIVATE -fsanitize=fuzzer LINKER:--unresolved-symbols=ignore-all)
endforeach()
