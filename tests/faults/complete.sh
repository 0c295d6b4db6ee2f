#!/bin/sh
# Checks that the faults have left nothing out:  complete.sh LIBRARY...
# Each OpenCL function, allocator and communication of MPI that a library imports must be in the
# reports of the functions that have failed, and each function that it exports must be in a scenario.
set -eu
status=0

symbols() {
  which=$1
  shift
  nm --dynamic "$which" "$@" | awk 'NF > 1 { sub(/@.*/, "", $NF); print $NF }' | sort -u
}

fallible='^cl[A-Z]|alloc|memalign|strn?dup|asprintf|getline|getdelim|mmap|open|pthread_create'
# MPI_Cancel fails only after another fault, and so is in no report.
fallible="$fallible|^MPI_(Send|Is?send|Recv|Irecv|Start|Wait|Test|Iprobe|Ibarrier|.*reduce|.*[gG]ather|Comm_dup)"
imports=$(symbols --undefined-only "$@" | grep -v '^clmv_' | grep -E "$fallible")
for name in $imports; do
  grep -h "^$name " failed.txt failed_on_rank_0.txt failed_on_rank_1.txt ||
    { echo "$name is imported, and has never failed" && status=1; }
done

# These only compute, or are for libclmove_mpi.
pure='^clmv_(view_|impl_|.*_name$|(type_size|version|last_error|split|split_place|kernel_header)$)'
exports=$(symbols --defined-only "$@" | grep '^clmv_' | grep -Ev "$pure")
for name in $exports; do
  grep -qw "$name" "$(dirname "$0")"/*.[ch] || { echo "$name is in no scenario" && status=1; }
done
exit $status
