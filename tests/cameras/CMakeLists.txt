add_executable(fake_gige_camera servers/gige_camera.cpp)
target_link_libraries(fake_gige_camera PRIVATE PkgConfig::aravis)
set_target_properties(fake_gige_camera PROPERTIES ENABLE_EXPORTS ON)

oreflow_add_tests(cameras)
add_dependencies(test_cameras fake_gige_camera oreflow clips features gige sinks sources v4l2 video)
