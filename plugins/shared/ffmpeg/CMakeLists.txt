pkg_check_modules(libav REQUIRED IMPORTED_TARGET GLOBAL libavcodec libavformat libavutil libswscale)
add_library(ffmpeg STATIC picture.cpp stream_camera.cpp)
target_include_directories(ffmpeg PUBLIC ..)
target_link_libraries(ffmpeg PUBLIC imageio PkgConfig::libav)
