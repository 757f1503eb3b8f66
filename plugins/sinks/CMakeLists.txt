find_package(nlohmann_json REQUIRED GLOBAL)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
oreflow_add_plugin(sinks SOURCES ${sources}
  LIBRARIES imageio output timezone opencv::imgproc fmt::fmt nlohmann_json::nlohmann_json)
