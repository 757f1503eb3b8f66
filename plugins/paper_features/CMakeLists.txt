file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(paper_features SOURCES ${sources} LIBRARIES sobel opencv::imgproc)
