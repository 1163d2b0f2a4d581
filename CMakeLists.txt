cmake_minimum_required(VERSION 3.21)
project(spry VERSION 0.1.0 DESCRIPTION "A SPIR-V optimizer and toolkit" LANGUAGES CXX)

option(SPRY_CLI "Build the spry command" ${PROJECT_IS_TOP_LEVEL})
option(SPRY_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(SPRY_TESTS "Build the tests, examples and benchmarks, and make warnings errors" OFF)
option(SPRY_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(SPRY_FUZZ "Link the fuzzers with libFuzzer; needs Clang and SPRY_TESTS" OFF)
option(SPRY_PRECOMPILE "Precompile the standard library's headers" OFF)
set(SPRY_BATCHES "" CACHE FILEPATH "The file from tools/batches, to compile sources together")
set(SPRY_TOOLS "${PROJECT_SOURCE_DIR}/.deps/tools" CACHE PATH
    "Prefix of SPIRV-Tools, glslang and lavapipe, for tests and benchmarks")

include(cmake/Settings.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/capi/[^/]*$")
add_library(spry STATIC ${library_sources})
add_library(spry::spry ALIAS spry)
target_compile_features(spry PUBLIC cxx_std_20)
target_include_directories(spry PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
# It can go into a shared library, and then adds nothing to that library's interface.
set_target_properties(spry PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
if(NOT MSVC)
  # Folding must round the same way on every host.
  target_compile_options(spry PRIVATE -fno-exceptions -fno-rtti -ffp-contract=off)
endif()
spry_precompile(spry)
spry_batch(spry)

# For the project's own programs, which may include the headers under src/.
add_library(spry_internal INTERFACE)
target_link_libraries(spry_internal INTERFACE spry)
target_include_directories(spry_internal INTERFACE src)

if(SPRY_CLI)
  add_subdirectory(cli)
endif()
if(SPRY_TESTS)
  enable_testing()
  include(cmake/Peers.cmake)
  add_subdirectory(tests)
  add_subdirectory(bench)
  file(GLOB examples CONFIGURE_DEPENDS examples/*/CMakeLists.txt)
  spry_add_subdirectories(${examples})
endif()
