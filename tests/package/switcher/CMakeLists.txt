# A project that was written for SPIRV-Tools, and knows nothing of spry.
cmake_minimum_required(VERSION 3.21)
project(switcher LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

if(NOT TARGET SPIRV-Tools-link)
  find_package(SPIRV-Tools-link REQUIRED)
  add_executable(static main.cpp)
  target_link_libraries(static PRIVATE SPIRV-Tools-link-static)
else()
  # As shaderc does.
  file(STRINGS ${spirv-tools_SOURCE_DIR}/CHANGES release REGEX "^v[0-9]+\\.[0-9]+ [-0-9]+$")
  if(NOT release OR NOT EXISTS ${spirv-tools_SOURCE_DIR}/include/spirv-tools/libspirv.h)
    message(FATAL_ERROR "spirv-tools_SOURCE_DIR lacks the release or the headers")
  endif()
endif()

# As glslang does.
add_library(exported INTERFACE)
target_link_libraries(exported INTERFACE SPIRV-Tools-opt)
install(TARGETS exported EXPORT switcher)
install(EXPORT switcher DESTINATION lib/cmake/switcher)

add_executable(usual main.cpp)
target_link_libraries(usual PRIVATE SPIRV-Tools-link)
