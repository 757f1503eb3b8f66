file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(features SOURCES ${sources} LIBRARIES glcm opencv::imgproc PkgConfig::highway)
# Highway includes each kernel's file again by name, once for every instruction set.
target_include_directories(features_objects PUBLIC .)
