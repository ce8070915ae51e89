#!/usr/bin/env bash
# Usage: assemble.sh TARBALL VERSION SONAME FILE...
# Gives each file its place in the package by its name. The same files give the same bytes.
set -euo pipefail
tarball=$1 version=$2 soname=$3
shift 3
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
top=$stage/spvlegal-$version

# CMake fills in the same templates. What only its static library needs is left empty.
configure() {
  sed "s/@PROJECT_VERSION@/$version/; s/@SONAME@/$soname/; s|@INCLUDE_FROM_LIB@|../include|; s/@STATIC_[A-Z_]*@//" "$1" |
    install -D -m 644 /dev/stdin "$top/$2/${1##*/}"
}

for file in "$@"; do
  case $file in
    *.packaged) install -D "$file" "$top/bin/$(basename "$file" .packaged)" ;;
    *.so | *.so.[0-9]) install -D "$file" -t "$top/lib" ;;
    *.h | *.hpp) install -D -m 644 "$file" -t "$top/include" ;;
    *.pc) configure "$file" lib/pkgconfig ;;
    *.cmake) configure "$file" lib/cmake/spvlegal ;;
    */generated.txt) generated=$file ;;
    */licenses/*) install -D -m 644 "$file" "$top/share/licenses/${file##*/licenses/}" ;;
    *LICENSE*) install -D -m 644 "$file" -t "$top/share/licenses/spvlegal" ;;
    *) echo "assemble.sh: no place for $file" >&2 && exit 1 ;;
  esac
done

for library in cli11 libutf8proc nlohmann_json spirv-headers spirv-tools; do
  [ -d "$top/share/licenses/$library" ] && continue
  echo "The licence of $library is missing. It comes from conda's package cache, so make the environment anew:" >&2
  echo "remove the folder that \`./bazelw --prefix\` prints." >&2
  exit 1
done

ln -s "$soname" "$top/lib/libspvlegal.so"
while read -r what path; do
  "$top/bin/spvlegal" --generate "$what" | install -D -m 644 /dev/stdin "$top/share/$path"
done <"$generated"
tar -C "$stage" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=go=u,go-w -c "${top##*/}" |
  gzip -n >"$tarball"
