#!/bin/sh
# The exported names, the SONAME, and what programs compile in from the headers. A change to them
# may need an entry in CHANGELOG.md.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

python3 "$here/interface.py" >interface.txt
diff "$here/interface.txt" interface.txt ||
  fail "the headers (>) differ from interface.txt (<); interface.py says how to record a change"

grep -x 'CLMOVE_HAS_VERSION_SCRIPT:INTERNAL=1' "$build/CMakeCache.txt" ||
  fail "the export lists do not drive the linker"

symbols() { nm --dynamic --format=just-symbols "$2" "$build/lib$1.so" | sort; }

for name in clmove clmove_mpi; do
  grep -Ev '^(#|$)' "$source/cmake/$name.exports" | sort >"$name.listed"
  symbols $name --defined-only | diff "$name.listed" - ||
    fail "lib$name.so (>) differs from cmake/$name.exports (<)"
  readelf -d "$build/lib$name.so" | grep "SONAME.*\[lib$name\.so\.$major\]" ||
    fail "the SONAME of lib$name.so does not have the major version"
done

# All else that the core exports must be something that libclmove_mpi, Python or Fortran calls.
sed -n 's/^function .*[ *]\(clmv_[a-z0-9_]*\)(.*/\1/p' interface.txt >declared
symbols clmove_mpi --undefined-only | grep '^clmv_impl_' >borrowed
grep -ho 'clmv_impl_[a-z_]*' "$source/src/base/for_python.h" "$source/src/base/for_fortran.h" >>borrowed
sort declared borrowed >wanted
sort clmove.listed clmove_mpi.listed | diff - wanted ||
  fail "the headers (>) differ from cmake/*.exports (<)"

# strictly COMPILER c|c++ STANDARD OPTION...
strictly() {
  compiler=$1 language=$2 standard=$3
  shift 3
  case $language in
  c) set -- "$@" -Wstrict-prototypes -Wmissing-prototypes -Wc++-compat ;;
  c++) set -- "$@" -Wold-style-cast -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX ;;
  esac
  OMPI_CC=$compiler MPICH_CC=$compiler mpicc -x "$language" -std="$standard" -I"$source/include" "$@" \
    -c -fsyntax-only -pedantic -Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Wcast-qual -Wundef -Werror
}

for header in clmove.h clmove_mpi.h; do
  printf '#include <clmove/%s>\n' $header $header >"only_$header.c"
  for compiler in cc clang; do
    for standard in c99 c17 c++11 c++20; do
      strictly "$compiler" "${standard%??}" $standard -DCL_TARGET_OPENCL_VERSION=120 "only_$header.c"
    done
  done
done

# Whoever has not chosen a version of OpenCL keeps its later calls, and whoever has keeps the choice.
cat >versions.c <<'TEXT'
#include <clmove/clmove.h>
#if defined(CHOSEN) ? CL_TARGET_OPENCL_VERSION != CHOSEN : !defined(CL_VERSION_2_0)
#error clmove.h has changed the version of OpenCL
#endif
TEXT
strictly cc c c11 versions.c 2>&1 | diff /dev/null - || fail "clmove.h is not silent on its own"
for version in 120 200 300; do
  strictly cc c c11 -DCL_TARGET_OPENCL_VERSION=$version -DCHOSEN=$version versions.c
done
