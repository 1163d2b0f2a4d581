# The Python package. It is put together in spry/ below the build folder, and can be imported there.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/spry)
nanobind_add_module(spry_python STABLE_ABI NB_SUPPRESS_WARNINGS native/module.cpp native/values.cpp)
# The empty expression keeps a generator from adding a folder for the configuration.
set_target_properties(spry_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}$<0:>)
target_compile_definitions(spry_python PRIVATE SPRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(spry_python PRIVATE spry)
install(TARGETS spry_python LIBRARY DESTINATION spry)

file(GLOB sources CONFIGURE_DEPENDS spry/*.py spry/*.pyi spry/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources)
  configure_file(${source} ${package} COPYONLY)
endforeach()
install(FILES ${sources} DESTINATION spry)

# The keywords in the stub come from the table of options, so this has to run the module.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT ${package}/__init__.pyi
    COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/make_stub.py ${package}
    DEPENDS spry_python make_stub.py ${sources} VERBATIM)
  add_custom_target(spry_python_stub ALL DEPENDS ${package}/__init__.pyi)
  install(FILES ${package}/__init__.pyi DESTINATION spry)
endif()

if(SKBUILD)
  set(notices ${SKBUILD_METADATA_DIR}/licenses)
  file(GLOB notice ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
  install(FILES ${notice} DESTINATION ${notices} RENAME LICENSE.nanobind)
  if(TARGET spry_cli)
    install(TARGETS spry_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
    include(${PROJECT_SOURCE_DIR}/cmake/Notices.cmake)
    spry_install_notices(${notices})
  endif()
endif()
