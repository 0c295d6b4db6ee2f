#!/bin/sh
# Follows the README in a minimal Debian tree, to find what ./run forgets to install.
set -eu

usage() {
  cat >&2 <<'TEXT'
usage: scripts/try_on_debian.sh [-m MIRROR] [-s SUITE] [-k] BASE.tar root|sudo [COMMAND...]
Unpacks BASE.tar into a new tree under TMPDIR, clones this checkout's HEAD into it, and runs each
COMMAND there: by default `./run demo` and `./run test`. Start it as root.
  root, sudo  run the commands as root, or as a user who has sudo
  -m, -s      if BASE.tar is not there, debootstrap makes it from this mirror (by default
              DEBIAN_MIRROR, or debootstrap's own) and suite (by default bookworm)
  -k          keep the tree
The commands get PIP_INDEX_URL, PIP_EXTRA_INDEX_URL, PIP_TRUSTED_HOST, PIP_DEFAULT_TIMEOUT, the
file PIP_CERT, http_proxy, https_proxy and no_proxy from the environment, and nothing else.
TEXT
  exit 2
}

fail() {
  echo "try_on_debian.sh: $*" >&2
  exit 1
}

# Its mounts are seen by no other process, and they and its children end with it.
isolated() { unshare --mount --propagation private --pid --fork --kill-child "$@"; }

remove_tree() {
  if grep -qF " $tree/" /proc/self/mountinfo; then
    fail "something is still mounted in $tree, so it stays"
  fi
  rm -rf --one-file-system "$tree"
}

finish() {
  if [ -n "$keep" ]; then
    echo "The tree is $tree"
  else
    remove_tree
  fi
}

make_base() {
  command -v debootstrap >/dev/null || fail "making $base needs debootstrap"
  isolated debootstrap --variant=minbase "$suite" "$tree" ${mirror:+"$mirror"}
  rm -f "$tree"/var/cache/apt/archives/*.deb
  tar --create --numeric-owner --one-file-system --file "$base.part" --directory "$tree" .
  mv "$base.part" "$base"
}

# inside USER COMMAND
inside() {
  home=/home/$1
  [ "$1" != root ] || home=/root
  # shellcheck disable=SC2016
  isolated env -i HOME="$home" LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin:/sbin:/bin \
    ${PIP_INDEX_URL:+"PIP_INDEX_URL=$PIP_INDEX_URL"} \
    ${PIP_EXTRA_INDEX_URL:+"PIP_EXTRA_INDEX_URL=$PIP_EXTRA_INDEX_URL"} \
    ${PIP_TRUSTED_HOST:+"PIP_TRUSTED_HOST=$PIP_TRUSTED_HOST"} \
    ${PIP_DEFAULT_TIMEOUT:+"PIP_DEFAULT_TIMEOUT=$PIP_DEFAULT_TIMEOUT"} \
    ${PIP_CERT:+PIP_CERT=/etc/pip-cert.pem} ${http_proxy:+"http_proxy=$http_proxy"} \
    ${https_proxy:+"https_proxy=$https_proxy"} ${no_proxy:+"no_proxy=$no_proxy"} \
    sh -ec '
      mount --bind "$1" "$1"
      mount -t proc proc "$1/proc"
      mount -t sysfs -o ro sysfs "$1/sys"
      mount -t tmpfs tmpfs "$1/dev/shm"
      mount -t devpts -o newinstance,ptmxmode=666 devpts "$1/dev/pts"
      exec chroot --userspec="$2:$2" "$1" env PATH="$4" sh -ec "cd /src/clmove; $3"' \
    sh "$tree" "$1" "$2" "$(path_of "$1")"
}

# As after a login: only root has the sbin folders.
path_of() {
  [ "$1" != root ] || printf /usr/local/sbin:/usr/sbin:/sbin:
  echo /usr/local/bin:/usr/bin:/bin
}

add_user_with_sudo() {
  inside root 'apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends sudo
    useradd --create-home --user-group user
    chown -R user:user /src/clmove'
  cat >"$tree/etc/sudoers.d/user" <<'TEXT'
Defaults env_keep += "http_proxy https_proxy no_proxy"
user ALL=(ALL) NOPASSWD: ALL
TEXT
  chmod 440 "$tree/etc/sudoers.d/user"
}

mirror=${DEBIAN_MIRROR:-} suite=bookworm keep=''
while getopts m:s:k option; do
  case $option in
  m) mirror=$OPTARG ;;
  s) suite=$OPTARG ;;
  k) keep=yes ;;
  *) usage ;;
  esac
done
shift $((OPTIND - 1))
[ $# -ge 2 ] || usage
base=$1
case $2 in
root) user=root ;;
sudo) user=user ;;
*) usage ;;
esac
shift 2
[ $# -gt 0 ] || set -- './run demo' './run test'
[ "$(id -u)" -eq 0 ] || fail "chroot needs root"

tree=$(mktemp -d --tmpdir clmove-debian.XXXXXX)
tree=$(realpath "$tree")
trap finish EXIT
trap 'exit 1' HUP INT TERM
chmod 755 "$tree"
if [ -e "$base" ]; then
  tar --extract --numeric-owner --file "$base" --directory "$tree"
else
  make_base
fi

cp --dereference --remove-destination /etc/hosts /etc/resolv.conf "$tree/etc"
[ -z "${PIP_CERT:-}" ] || install -m 644 "$PIP_CERT" "$tree/etc/pip-cert.pem"
# With this machine's git, so that the tree has none until ./run asks for it.
git clone --quiet --no-local "$(dirname "$0")/.." "$tree/src/clmove"
[ $user = root ] || add_user_with_sudo

for command; do
  echo "==== as $user: $command"
  inside $user "$command" || fail "\`$command\` has failed as $user"
done
echo "==== as $user: all passed"
