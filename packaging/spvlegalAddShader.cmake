# spvlegal_add_shader(<name> SOURCES <file>... [HEADER] [REFLECT] [OPTIONS <flag>...])
#
# Links and legalizes the sources into <name>.spv in the current binary directory; with HEADER, into <name>.h, which
# defines the array <name>_spv. REFLECT also writes <name>.json. A target that links to <name> is built after these
# files, and finds the header.
function(spvlegal_add_shader name)
  cmake_parse_arguments(PARSE_ARGV 1 shader "HEADER;REFLECT" "" "SOURCES;OPTIONS")
  if(shader_UNPARSED_ARGUMENTS OR NOT shader_SOURCES)
    message(FATAL_ERROR "usage: spvlegal_add_shader(<name> SOURCES <file>... [HEADER] [REFLECT] [OPTIONS <flag>...])")
  endif()

  set(sources "")
  foreach(source IN LISTS shader_SOURCES)
    get_filename_component(source "${source}" ABSOLUTE)
    list(APPEND sources "${source}")
  endforeach()

  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  if(shader_HEADER)
    set(outputs "${stem}.h")
    set(flags --emit c-header -o "${stem}.h")
  else()
    set(outputs "${stem}.spv")
    set(flags -o "${stem}.spv")
  endif()
  if(shader_REFLECT)
    list(APPEND outputs "${stem}.json")
    list(APPEND flags --reflect "${stem}.json")
  endif()

  add_custom_command(
    OUTPUT ${outputs}
    COMMAND spvlegal::tool ${sources} ${flags} ${shader_OPTIONS}
    DEPENDS ${sources} spvlegal::tool
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Legalizing ${name}"
    VERBATIM)
  add_custom_target(${name}_legalize ALL DEPENDS ${outputs})
  add_library(${name} INTERFACE)
  add_dependencies(${name} ${name}_legalize)
  target_include_directories(${name} INTERFACE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()
