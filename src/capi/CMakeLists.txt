file(GLOB capi_sources CONFIGURE_DEPENDS *.cpp)
add_library(spry_c SHARED ${capi_sources})
add_library(spry::c ALIAS spry_c)
target_link_libraries(spry_c PRIVATE spry)
target_include_directories(spry_c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE ..)
target_compile_definitions(spry_c PRIVATE SPRY_VERSION="${PROJECT_VERSION}")
if(SPRY_SANITIZE)
  target_compile_options(spry_c PRIVATE -O0) # it only passes calls on
endif()
set_target_properties(spry_c PROPERTIES
  OUTPUT_NAME spry-c EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  CXX_VISIBILITY_PRESET hidden)
if(PROJECT_IS_TOP_LEVEL)
  set_target_properties(spry_c PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
elseif(NOT SPRY_INSTALL)
  set_target_properties(spry_c PROPERTIES EXCLUDE_FROM_ALL ON) # built if something links it
endif()
if(NOT MSVC)
  target_compile_options(spry_c PRIVATE -fexceptions)
endif()

if(WIN32)
  set_target_properties(spry_c PROPERTIES RUNTIME_OUTPUT_NAME spry-c-${PROJECT_VERSION_MAJOR})
  if(MINGW)
    target_link_options(spry_c PRIVATE -static) # so that it needs none of the compiler's DLLs
  endif()
elseif(NOT APPLE)
  # The standard library's templates would be exported in spite of the visibility.
  target_link_options(spry_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
