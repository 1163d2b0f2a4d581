# A user's project. It fetches spry from SPRY_URL if that is set, and else finds it installed.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C CXX)

if(SPRY_URL)
  include(FetchContent)
  FetchContent_Declare(spry GIT_REPOSITORY ${SPRY_URL} GIT_TAG main)
  FetchContent_MakeAvailable(spry)
else()
  find_package(spry 0.1 REQUIRED)
endif()

add_executable(from_cpp from_cpp.cpp)
target_link_libraries(from_cpp PRIVATE spry::spry)
target_compile_options(from_cpp PRIVATE -fno-exceptions -fno-rtti)

add_executable(from_c from_c.c)
target_link_libraries(from_c PRIVATE spry::c)

add_executable(out_of_memory out_of_memory.cpp)
target_link_libraries(out_of_memory PRIVATE spry::c)
