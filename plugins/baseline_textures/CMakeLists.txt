file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(baseline_textures SOURCES ${sources} LIBRARIES glcm opencv::imgproc)
