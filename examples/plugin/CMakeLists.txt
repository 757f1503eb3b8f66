cmake_minimum_required(VERSION 3.25)
project(acme LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(oreflow REQUIRED)
oreflow_add_plugin(acme SOURCES glints.cpp nearest_mean.cpp)
oreflow_install_plugin(acme)
