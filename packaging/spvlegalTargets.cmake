# For the package that Bazel makes. `cmake --install` writes its own.
if(NOT TARGET spvlegal::spvlegal)
  get_filename_component(_spvlegal_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(spvlegal::spvlegal SHARED IMPORTED)
  set_target_properties(spvlegal::spvlegal PROPERTIES
    IMPORTED_LOCATION "${_spvlegal_prefix}/lib/@SONAME@"
    IMPORTED_SONAME "@SONAME@"
    INTERFACE_INCLUDE_DIRECTORIES "${_spvlegal_prefix}/include")
  add_executable(spvlegal::tool IMPORTED)
  set_target_properties(spvlegal::tool PROPERTIES IMPORTED_LOCATION "${_spvlegal_prefix}/bin/spvlegal")
  unset(_spvlegal_prefix)
endif()
