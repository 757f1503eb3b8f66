oreflow_add_tests(papers paper_segmenters_objects paper_features_objects advisers_objects segmenters_objects
  features_objects filters_objects sides_objects sinks_objects tables_objects sources_objects simulators_objects
  video_objects)
target_sources(test_papers PRIVATE ../features/footage.cpp)
target_include_directories(test_papers PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
