# cmake -S . -B build -DCMAKE_PREFIX_PATH='<the package>;<a prefix with Vulkan and nlohmann_json>' && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(spvlegal_examples C CXX)

find_package(spvlegal 0.1 REQUIRED)
find_package(Vulkan REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

add_library(vulkan_host STATIC vulkan_host.c)
target_link_libraries(vulkan_host PUBLIC Vulkan::Vulkan)

add_library(run_saxpy STATIC run_saxpy.c)
target_link_libraries(run_saxpy PRIVATE vulkan_host)

spvlegal_add_shader(saxpy SOURCES saxpy.spv HEADER OPTIONS -O)
add_executable(header_client header_client.c)
target_link_libraries(header_client PRIVATE run_saxpy saxpy)

add_executable(library_client library_client.c)
target_link_libraries(library_client PRIVATE run_saxpy spvlegal::spvlegal)

spvlegal_add_shader(tree SOURCES tree.spv REFLECT OPTIONS --addressing physical)
add_executable(sycl_client sycl_client.cc)
target_link_libraries(sycl_client PRIVATE vulkan_host nlohmann_json::nlohmann_json tree)

add_executable(run_module run_module.cc)
target_link_libraries(run_module PRIVATE vulkan_host nlohmann_json::nlohmann_json)
