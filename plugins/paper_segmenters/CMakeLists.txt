file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(paper_segmenters SOURCES ${sources} LIBRARIES sobel opencv::imgproc)
