# Builds the library and the tools. Bazel is the build for development, and has the tests.
cmake_minimum_required(VERSION 3.21...3.31)

file(STRINGS bazel/version.bzl version REGEX "^VERSION = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(spvlegal VERSION ${version} LANGUAGES CXX)

option(SPVLEGAL_BUILD_TOOLS "Build the programs spvlegal and spvlegal-clspv" ON)
option(SPVLEGAL_INSTALL "Add the rules that install spvlegal" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_SHARED_LIBS "Build a shared library" ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()

# A parent project may have built the dependency itself.
macro(spvlegal_find target)
  if(NOT TARGET ${target})
    find_package(${ARGN} REQUIRED)
  endif()
endmacro()
spvlegal_find(SPIRV-Headers::SPIRV-Headers SPIRV-Headers)
spvlegal_find(SPIRV-Tools-opt SPIRV-Tools-opt)
spvlegal_find(nlohmann_json::nlohmann_json nlohmann_json 3.12)
spvlegal_find(Threads::Threads Threads)
# Most distributions ship no CMake package for it.
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# A parent's flags may turn exceptions off, and its compiler may warn of more than ours.
if(MSVC)
  add_compile_options(/EHsc /utf-8)
else()
  add_compile_options(-fexceptions -Wno-missing-field-initializers)
endif()
if(NOT PROJECT_IS_TOP_LEVEL)
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  add_compile_options($<IF:$<BOOL:${MSVC}>,/WX-,-Wno-error>)
endif()

function(spvlegal_glob variable glob)
  file(${glob} sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "(_test|/grammar/generate)[.]cc$")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

add_executable(spvlegal_generate core/grammar/generate.cc)
target_link_libraries(spvlegal_generate PRIVATE nlohmann_json::nlohmann_json)
set(grammars "$<TARGET_PROPERTY:SPIRV-Headers::SPIRV-Headers,INTERFACE_INCLUDE_DIRECTORIES>/spirv/unified1")
set(grammars ${grammars}/spirv.core.grammar.json ${grammars}/extinst.opencl.std.100.grammar.json)
set(tables generated/core/grammar/operand_kinds.h generated/core/grammar/tables.inc)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/generated/core/grammar")
add_custom_command(OUTPUT ${tables} COMMAND spvlegal_generate ${grammars} ${tables}
                   DEPENDS spvlegal_generate ${grammars} VERBATIM)

spvlegal_glob(sources GLOB_RECURSE api/*.cc core/*.cc driver/*.cc passes/*.cc)
add_library(spvlegal_library ${sources} ${tables})
add_library(spvlegal::spvlegal ALIAS spvlegal_library)
set_target_properties(spvlegal_library PROPERTIES
  OUTPUT_NAME spvlegal EXPORT_NAME spvlegal SOVERSION 1 DEFINE_SYMBOL "" WINDOWS_EXPORT_ALL_SYMBOLS ON)
target_compile_definitions(spvlegal_library PRIVATE SPVLEGAL_VERSION="${PROJECT_VERSION}")
target_precompile_headers(spvlegal_library PRIVATE
  <algorithm> <functional> <map> <memory> <optional> <span> <string> <unordered_map> <vector>)
target_link_libraries(spvlegal_library PRIVATE SPIRV-Tools-opt "${UTF8PROC_LIBRARY}"
  "$<BUILD_INTERFACE:SPIRV-Headers::SPIRV-Headers;nlohmann_json::nlohmann_json>")
if(NOT BUILD_SHARED_LIBS)
  # A project in C alone would not link these.
  set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER cxx_runtime INCLUDE REGEX "c[+][+]$|^m$")
  target_link_libraries(spvlegal_library INTERFACE ${cxx_runtime})
elseif(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  target_link_options(spvlegal_library PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/api/exports.lds")
endif()

# Users get the public headers alone.
foreach(header spvlegal.h spvlegal.hpp)
  configure_file(api/${header} include/${header} COPYONLY)
endforeach()
target_include_directories(spvlegal_library
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>"
  PRIVATE . "${PROJECT_BINARY_DIR}/generated")
target_include_directories(spvlegal_library SYSTEM PRIVATE "${UTF8PROC_INCLUDE_DIR}")

if(SPVLEGAL_BUILD_TOOLS)
  spvlegal_find(CLI11::CLI11 CLI11 2.6)
  spvlegal_glob(sources GLOB cli/system/*.cc)
  add_library(spvlegal_system OBJECT ${sources})
  target_include_directories(spvlegal_system PUBLIC .)

  spvlegal_glob(sources GLOB cli/*.cc)
  add_executable(spvlegal_tool ${sources})
  add_executable(spvlegal::tool ALIAS spvlegal_tool)
  set_target_properties(spvlegal_tool PROPERTIES OUTPUT_NAME spvlegal EXPORT_NAME tool)
  target_link_libraries(spvlegal_tool PRIVATE spvlegal_library spvlegal_system CLI11::CLI11 Threads::Threads)

  spvlegal_glob(sources GLOB cli/clspv/*.cc)
  add_executable(spvlegal-clspv ${sources})
  target_link_libraries(spvlegal-clspv PRIVATE spvlegal_library spvlegal_system SPIRV-Headers::SPIRV-Headers)

  include(packaging/spvlegalAddShader.cmake)
endif()

if(SPVLEGAL_INSTALL)
  include(packaging/install.cmake)
endif()
