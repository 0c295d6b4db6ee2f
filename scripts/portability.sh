# Sourced by ./run. `check_portability [CHECK...]` runs the given checks, or all. A check is the
# function check_NAME in a file of scripts/portability. It installs its own tools, and works in
# build/portability.

portability_checks='amd intel mingw msvc macos arm workflow'
cross=$PWD/build/portability

for file in scripts/portability/*.sh; do
  # shellcheck disable=SC1090
  . "$file"
done

check_portability() {
  # shellcheck disable=SC2086
  [ $# -gt 0 ] || set -- $portability_checks
  for check; do
    case " $portability_checks " in
    *" $check "*) ;;
    *)
      echo "a check is one of $portability_checks, not \"$check\"" >&2
      exit 2
      ;;
    esac
  done
  mkdir -p "$cross"
  for check; do
    echo "==== $check"
    # In a shell of its own, so that the next check gets none of its variables.
    ("check_$check")
  done
  echo "portability passed: $*"
}
