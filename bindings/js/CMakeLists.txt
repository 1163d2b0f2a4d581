# The WebAssembly module of the npm package. tools/web configures this with Emscripten.
cmake_minimum_required(VERSION 3.21)
project(spry_js LANGUAGES CXX)

# -Os alone leaves calls of the IR's accessors, which cost a tenth of the optimizer's time.
add_compile_options(-Os "SHELL:-mllvm -inline-threshold=150" -DNDEBUG -msimd128 -fno-exceptions -fno-rtti)
set(SPRY_PRECOMPILE ON)
add_subdirectory(../.. spry EXCLUDE_FROM_ALL)
set_target_properties(spry PROPERTIES POSITION_INDEPENDENT_CODE OFF)

# The tools that optimizing does not call are compiled for size alone.
set(rare "/src/(diff|interp|link|options|pipeline|reflect)/")
get_target_property(sources spry SOURCES)
set(rare_sources ${sources})
list(FILTER sources EXCLUDE REGEX ${rare})
list(FILTER rare_sources INCLUDE REGEX ${rare})
set_target_properties(spry PROPERTIES SOURCES "${sources}")
add_library(spry_rare STATIC ${rare_sources})
get_target_property(options spry COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX inline-threshold)
set_target_properties(spry_rare PROPERTIES COMPILE_OPTIONS "${options};-Oz" CXX_EXTENSIONS OFF)
target_include_directories(spry_rare PRIVATE ../../src)
target_link_libraries(spry_rare PRIVATE spry)
spry_precompile(spry_rare)
spry_batch(spry_rare)

add_executable(spry_wasm wasm/host.cpp wasm/tables.cpp wasm/tools.cpp)
set_target_properties(spry_wasm PROPERTIES OUTPUT_NAME spry SUFFIX .wasm)
target_compile_options(spry_wasm PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
target_link_libraries(spry_wasm PRIVATE spry spry_rare)
target_link_options(spry_wasm PRIVATE
  # src/engine.ts is all the JavaScript that it needs.
  --no-entry -sSTANDALONE_WASM -sERROR_ON_UNDEFINED_SYMBOLS=0
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB
  # Below the data, the stack traps if it overflows.
  -sSTACK_SIZE=1MB LINKER:--stack-first
  # These choose the system libraries that conda-forge ships. Others take minutes to build.
  -O0 -sSTACK_OVERFLOW_CHECK=0 -sAUTO_NATIVE_LIBRARIES=0
  LINKER:--strip-all,--compress-relocations)
