find_package(GTest REQUIRED)

# Tests spend their time in the library; optimizing them would only slow the build.
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
if(SPRY_HAVE_PEERS)
  list(FILTER support_sources EXCLUDE REGEX "/no_peers\\.cpp$")
else()
  list(FILTER support_sources EXCLUDE REGEX "/(peer|lavapipe[a-z_]*)\\.cpp$")
endif()
add_library(spry_test_support STATIC ${support_sources})
target_include_directories(spry_test_support PUBLIC .)
target_link_libraries(spry_test_support PUBLIC spry_internal GTest::gtest PRIVATE spry_peers)
spry_batch(spry_test_support)
set(folders SPRY_SOURCE_DIR="${PROJECT_SOURCE_DIR}" SPRY_BINARY_DIR="${PROJECT_BINARY_DIR}"
            SPRY_TOOLS_DIR="${SPRY_TOOLS}")
set_source_files_properties(support/system.cpp PROPERTIES COMPILE_DEFINITIONS "${folders}")

# One main function and one precompiled header for all suites.
add_library(spry_test_main STATIC main.cpp)
target_link_libraries(spry_test_main PUBLIC spry_test_support)
spry_precompile(spry_test_main <filesystem> <gtest/gtest.h>)

# Tests run the command as `spry` in the build folder. An emulated program cannot start another.
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set_target_properties(spry_cli PROPERTIES OUTPUT_NAME spry-emulated)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/spry
       CONTENT "#!/bin/sh\nexec ${emulator} '$<TARGET_FILE:spry_cli>' \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()

# Makes the test program NAME_test from the *_test.cpp files of the calling folder.
function(spry_test name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE spry_test_main ${ARGN})
  if(SPRY_PRECOMPILE)
    target_precompile_headers(${name}_test REUSE_FROM spry_test_main)
  endif()
  spry_batch(${name}_test)
  add_dependencies(${name}_test spry_cli)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
spry_add_subdirectories(${suites})
