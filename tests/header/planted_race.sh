#!/bin/sh
# Takes the arguments of oclgrind.sh, for a program that has a race. Passes if that is noticed.
if report=$(sh "$(dirname "$0")/../support/oclgrind.sh" "$@"); then
  echo "the race went unnoticed"
  exit 1
fi
printf '%s\n' "$report" | grep -m 1 'data race'
