# Compiler settings for all of the project's own targets.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  # -O3 builds slower and runs no faster.
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

if(MSVC)
  # C5030 is for attributes that it does not know: GCC's hints about inlining.
  add_compile_options(/utf-8 /bigobj /permissive- /wd5030
                      "$<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor;/constexpr:steps100000000>")
  add_compile_definitions(NOMINMAX _CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-Wno-restrict) # false alarms inside std::string (GCC bug 105329)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND SPRY_BATCHES)
    add_compile_options(-Wno-subobject-linkage) # it takes an included source for a header
    # These guess from what was inlined, so they would come and go as the batches change.
    add_compile_options(-Wno-error=maybe-uninitialized -Wno-error=array-bounds
                        -Wno-error=stringop-overflow -Wno-error=stringop-overread)
  endif()
  if(SPRY_TESTS)
    add_compile_options(-Werror)
  endif()
endif()

if(SPRY_SANITIZE)
  # The vptr check needs RTTI, which the library lacks.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr)
  add_compile_options(${sanitizers} -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()
if(SPRY_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Parsing the standard headers is most of the cost of a small file. Further arguments name more.
function(spry_precompile target)
  if(SPRY_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <array> <bit> <cmath> <cstring> <functional> <map> <memory> <optional> <span>
      <string> <string_view> <unordered_map> <variant> <vector> ${ARGN})
  endif()
endfunction()

function(spry_batch target)
  if(SPRY_BATCHES)
    include(${SPRY_BATCHES})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  endif()
endfunction()

# Takes the folders' CMakeLists.txt files.
function(spry_add_subdirectories)
  foreach(list IN LISTS ARGN)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()
