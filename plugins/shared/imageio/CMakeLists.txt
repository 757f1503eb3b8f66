pkg_check_modules(still_codecs REQUIRED IMPORTED_TARGET GLOBAL libdeflate libjpeg libturbojpeg spng libexif)
add_library(imageio STATIC file_time.cpp formats.cpp jpeg.cpp jpeg_planes.cpp orientation.cpp plain_png.cpp png.cpp query.cpp)
target_include_directories(imageio PUBLIC ..)
target_link_libraries(imageio PUBLIC oreflow::sdk PRIVATE PkgConfig::still_codecs PkgConfig::highway opencv::imgproc)
