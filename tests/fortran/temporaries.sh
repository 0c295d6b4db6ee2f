#!/bin/sh
# What is no variable of the program's gets no view:  temporaries.sh COMPILER MODULES LIBRARY...
# The compiler must refuse it, or else the call that takes the view.
set -eu
compiler=$1 modules=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# outcome ARGUMENT LIBRARY...: prints what becomes of clmv_view_host(ARGUMENT).
outcome() {
  cat >try.f90 <<TEXT
program try
  use clmove
  implicit none
  real, target :: a(4, 4) = 0
  real :: no_target(4, 4) = 0
  type(clmv_view) :: view
  type(clmv_plan) :: plan
  view = clmv_view_host($1)
  if (clmv_plan_add_copy(plan, view, view) /= CL_SUCCESS) print '(a)', clmv_last_error()
end program
TEXT
  shift
  if "$compiler" -I"$modules" try.f90 "$@" -o try 2>errors; then ./try; else echo "does not compile"; fi
}

status=0
while IFS='|' read -r argument wanted; do
  found=$(outcome "$argument" "$@")
  echo "$found" | grep -Eq "$wanted" || { echo "$argument: $found" && status=1; }
done <<'TEXT'
a(4:1:-2, :)|plan is NULL
no_target|does not compile
a + 1|does not compile
(a)|does not compile
transpose(a)|does not compile
[1.0, 2.0]|does not compile
1.0|does not compile
a([1, 4, 2], :)|does not compile|vector subscript
a(2, [1, 2])|does not compile|vector subscript
TEXT
exit $status
