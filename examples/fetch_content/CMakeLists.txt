# Builds spvlegal as a part of this project. Put in the URL and the commit of its repository.
cmake_minimum_required(VERSION 3.21)
project(spvlegal_fetch_content C)

include(FetchContent)
FetchContent_Declare(spvlegal GIT_REPOSITORY file:///path/to/spvlegal GIT_TAG <commit>)
FetchContent_MakeAvailable(spvlegal)

find_package(Vulkan REQUIRED)
add_library(run_saxpy STATIC ../run_saxpy.c ../vulkan_host.c)
target_link_libraries(run_saxpy PRIVATE Vulkan::Vulkan)

spvlegal_add_shader(saxpy SOURCES ../saxpy.spv HEADER OPTIONS -O)
add_executable(header_client ../header_client.c)
target_link_libraries(header_client PRIVATE run_saxpy saxpy)

add_executable(library_client ../library_client.c)
target_link_libraries(library_client PRIVATE run_saxpy spvlegal::spvlegal)
