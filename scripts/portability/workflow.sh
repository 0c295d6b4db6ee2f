# The jobs for GitHub Actions, and the settings with which they build wheels.

check_workflow() {
  provide python
  install_python portability
  conda_install "$cross/actionlint" actionlint=1.7
  "$cross/actionlint/bin/actionlint" .github/workflows/*.yml
  for system in linux macos windows; do
    "$venv/bin/cibuildwheel" --platform $system --print-build-identifiers | grep ^cp310-
  done
}
