# SPIRV-Tools' three libraries under their own names, as a layer over spry's public headers.

set(spirv_tools_version 2026.2)
# Projects that hold SPIRV-Tools look here for include/ and CHANGES.
set(spirv-tools_SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR} CACHE INTERNAL "")
if(PROJECT_IS_TOP_LEVEL OR BUILD_SHARED_LIBS)
  set(usual_kind SHARED)
else()
  set(usual_kind STATIC)
endif()

# Compiles the sources of FOLDER, once for all kinds of library.
function(spry_compat_objects folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  set(target spry_compat_${folder})
  add_library(${target} OBJECT ${sources})
  target_link_libraries(${target} PRIVATE spry)
  target_include_directories(${target} PRIVATE . include)
  target_compile_definitions(${target} PRIVATE SPRY_VERSION="${PROJECT_VERSION}"
                                               SPIRV_TOOLS_VERSION="${spirv_tools_version}")
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET default VISIBILITY_INLINES_HIDDEN ON)
  spry_batch(${target})
endfunction()

# Makes the library NAME from the objects of FOLDER. It needs the libraries that follow.
function(spry_compat_library name kind folder)
  add_library(${name} ${kind} $<TARGET_OBJECTS:spry_compat_${folder}>)
  target_link_libraries(${name} PUBLIC ${ARGN})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  if(kind STREQUAL "STATIC")
    # Builds list these archives by name, so the one that comes last holds all of spry.
    if(folder STREQUAL "base")
      target_sources(${name} PRIVATE $<TARGET_OBJECTS:spry>)
    endif()
    if(usual_kind STREQUAL "SHARED" AND NOT MSVC)
      string(REPLACE "-static" "" file_name ${name})
      set_target_properties(${name} PROPERTIES OUTPUT_NAME ${file_name})
    endif()
    return()
  endif()
  target_link_libraries(${name} PRIVATE spry)
  if(MSVC)
    set_target_properties(${name} PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)
  elseif(APPLE)
    set_target_properties(${name} PROPERTIES INSTALL_RPATH @loader_path)
  else()
    target_link_options(${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN)
  endif()
endfunction()

foreach(folder base opt link)
  spry_compat_objects(${folder})
endforeach()
spry_compat_library(SPIRV-Tools ${usual_kind} base)
spry_compat_library(SPIRV-Tools-opt ${usual_kind} opt SPIRV-Tools)
spry_compat_library(SPIRV-Tools-link ${usual_kind} link SPIRV-Tools-opt)
spry_compat_library(SPIRV-Tools-shared SHARED base)
spry_compat_library(SPIRV-Tools-static STATIC base)
spry_compat_library(SPIRV-Tools-opt-static STATIC opt SPIRV-Tools-static)
spry_compat_library(SPIRV-Tools-link-static STATIC link SPIRV-Tools-opt-static)

# Even without SPRY_INSTALL: a project can export its targets only if those that they link are.
include(package/Install.cmake)
