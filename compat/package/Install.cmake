# These files would hide SPIRV-Tools' own, so they come only with `--component spirv-tools`.

include(GNUInstallDirs)
set(on_request COMPONENT spirv-tools EXCLUDE_FROM_ALL)

install(DIRECTORY include/spirv-tools TYPE INCLUDE ${on_request})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/spry
        ${on_request})

# The CMake package NAME has the targets NAME and NAME-static, and any that follow. It finds the
# package NEEDS, if that is not empty.
function(spry_compat_package name needs)
  set(folder ${CMAKE_INSTALL_LIBDIR}/cmake/${name})
  install(TARGETS ${name} ${name}-static ${ARGN} EXPORT ${name}Targets
          RUNTIME ${on_request} LIBRARY ${on_request} ARCHIVE ${on_request}
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${name}Targets DESTINATION ${folder} ${on_request})
  configure_file(package/Config.cmake.in ${name}Config.cmake @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}Config.cmake DESTINATION ${folder} ${on_request})
endfunction()

spry_compat_package(SPIRV-Tools "" SPIRV-Tools-shared)
spry_compat_package(SPIRV-Tools-opt SPIRV-Tools)
spry_compat_package(SPIRV-Tools-link SPIRV-Tools-opt)

function(spry_compat_pkg_config name libraries)
  file(RELATIVE_PATH pkgconfig_to_include
       ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(package/SPIRV-Tools.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig ${on_request})
endfunction()

spry_compat_pkg_config(SPIRV-Tools "-lSPIRV-Tools-link -lSPIRV-Tools-opt -lSPIRV-Tools")
spry_compat_pkg_config(SPIRV-Tools-shared -lSPIRV-Tools-shared)
