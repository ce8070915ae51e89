#!/usr/bin/env bash
# Compiles the kernels into FOLDER, for time_kernels. Needs clang-22, glslang and spvlegal on PATH.
set -euo pipefail
here=$(dirname "$0")
folder=${1:?usage: compile.sh FOLDER}
mkdir -p "$folder"/{glsl,opencl,spvlegal,spvlegal-8bit,spvlegal-fast,spvlegal-physical,spvlegal-O}

for source in "$here"/opencl/*.cl; do
  name=$(basename "$source" .cl)
  cp "$source" "$folder/opencl/"
  glslang --quiet --target-env vulkan1.2 -e "$name" --source-entrypoint main "$here/glsl/$name.comp" \
    -o "$folder/glsl/$name.spv"
  clang-22 --target=spirv64 -cl-std=CL1.2 -O2 -c "$source" -o "$folder/$name.spv"
  spvlegal "$folder/$name.spv" -o "$folder/spvlegal/$name.spv"
  spvlegal "$folder/$name.spv" --allow StorageBuffer8BitAccess -o "$folder/spvlegal-8bit/$name.spv"
  spvlegal "$folder/$name.spv" --fast-math -o "$folder/spvlegal-fast/$name.spv"
  spvlegal "$folder/$name.spv" --addressing physical -o "$folder/spvlegal-physical/$name.spv"
  spvlegal "$folder/$name.spv" -O -o "$folder/spvlegal-O/$name.spv"
done
