# Defines spvlegal::spvlegal (the library), spvlegal::tool (the program) and spvlegal_add_shader().
@STATIC_FIND_DEPENDENCIES@
include("${CMAKE_CURRENT_LIST_DIR}/spvlegalTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/spvlegalAddShader.cmake")
