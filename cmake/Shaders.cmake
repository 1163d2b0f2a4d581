# spry_optimize_shaders(TARGET SHADERS FILE... [FLAGS FLAG...] [OUTPUT_DIRECTORY FOLDER]
#                       [OUTPUTS VARIABLE])
#
# Runs `spry opt` on each shader before TARGET is built. docs/install.md has the details.
function(spry_optimize_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT_DIRECTORY;OUTPUTS" "SHADERS;FLAGS")
  if(NOT TARGET ${target} OR NOT arg_SHADERS OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "spry_optimize_shaders takes a target, then SHADERS and at least one file")
  endif()

  if(SPRY_HOST_COMMAND)
    set(command ${SPRY_HOST_COMMAND})
  elseif(CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "Set SPRY_HOST_COMMAND to the full path of a spry that runs on this machine")
  elseif(TARGET spry::cli)
    set(command spry::cli)
  else()
    message(FATAL_ERROR "spry_optimize_shaders needs the command: turn SPRY_CLI on, or set "
                        "SPRY_HOST_COMMAND to the full path of a spry")
  endif()

  set(depends ${command})
  string(REPLACE "-Oconfig;" "-Oconfig=" flags "${arg_FLAGS}")
  foreach(flag IN LISTS flags)
    if(flag MATCHES "^-Oconfig=(.+)")
      get_filename_component(file ${CMAKE_MATCH_1} ABSOLUTE)
      list(APPEND depends ${file})
    endif()
  endforeach()

  if(NOT arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY ${target}_shaders)
  endif()
  get_filename_component(folder ${arg_OUTPUT_DIRECTORY} ABSOLUTE
                         BASE_DIR ${CMAKE_CURRENT_BINARY_DIR})

  set(outputs "")
  foreach(shader IN LISTS arg_SHADERS)
    get_filename_component(input ${shader} ABSOLUTE)
    get_filename_component(name ${shader} NAME_WLE)
    set(output ${folder}/${name}.spv)
    get_source_file_property(is_taken ${output} GENERATED)
    if(is_taken OR output STREQUAL input)
      message(FATAL_ERROR "Optimizing ${shader} would overwrite ${output}: give it another "
                          "OUTPUT_DIRECTORY")
    endif()
    add_custom_command(OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
      COMMAND ${command} opt ${input} -o ${output} ${flags}
      DEPENDS ${input} ${depends}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      COMMENT "Optimizing ${shader}" VERBATIM COMMAND_EXPAND_LISTS)
    list(APPEND outputs ${output})
  endforeach()

  # A target of its own works from any folder, and TARGET may have several.
  set(step ${target}_shaders)
  while(TARGET ${step})
    string(APPEND step _)
  endwhile()
  add_custom_target(${step} DEPENDS ${outputs})
  add_dependencies(${target} ${step})
  if(arg_OUTPUTS)
    set(${arg_OUTPUTS} ${outputs} PARENT_SCOPE)
  endif()
endfunction()
