# A project that was written for SPIRV-Tools, and knows nothing of spry.
cmake_minimum_required(VERSION 3.21)
project(switcher LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

if(NOT TARGET SPIRV-Tools-link)
  find_package(SPIRV-Tools-link REQUIRED)
  add_executable(static main.cpp)
  target_link_libraries(static PRIVATE SPIRV-Tools-link-static)
endif()

add_executable(usual main.cpp)
target_link_libraries(usual PRIVATE SPIRV-Tools-link)
