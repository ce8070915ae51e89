# cmake -S . -B build -DCMAKE_PREFIX_PATH=<the unpacked spvlegal.tar.gz> && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(spvlegal_examples C)

find_package(spvlegal 0.1 REQUIRED)
find_package(Vulkan REQUIRED)

add_library(run_saxpy STATIC run_saxpy.c)
target_link_libraries(run_saxpy PRIVATE Vulkan::Vulkan)

spvlegal_add_shader(saxpy SOURCES saxpy.spv HEADER OPTIONS -O)
add_executable(header_client header_client.c)
target_link_libraries(header_client PRIVATE run_saxpy saxpy)

add_executable(library_client library_client.c)
target_link_libraries(library_client PRIVATE run_saxpy spvlegal::spvlegal)
