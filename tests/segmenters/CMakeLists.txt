oreflow_add_tests(segmenters segmenters_objects sources_objects video_objects)
file(GLOB footage ../*/footage.cpp)
target_sources(test_segmenters PRIVATE ${footage})
