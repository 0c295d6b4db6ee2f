#!/bin/sh
# Runs a command whose Open MPI jobs deal their ranks out to two hosts:  two_hosts.sh COMMAND...
# The hosts are network namespaces of this machine, each with its own name and /dev/shm. It needs
# root and iproute2. RATE, such as 2gbit, slows the link between them.
set -eu
subnet=198.18.0

# Open MPI calls this in place of ssh, with a host's address and a command line.
if [ "$1" = --enter ]; then
  host=clmove-${2##*.}
  shift 2
  exec ip netns exec "$host" unshare --uts \
    sh -c "hostname $host && mount -t tmpfs tmpfs /dev/shm && $*"
fi

hosts=$(mktemp)
trap 'ip netns delete clmove-1; ip netns delete clmove-2; rm "$hosts"' EXIT
ip netns add clmove-1
ip netns add clmove-2
ip link add wire netns clmove-1 type veth peer name wire netns clmove-2
for n in 1 2; do
  ip -n clmove-$n address add $subnet.$n/24 dev wire
  ip -n clmove-$n link set lo up
  ip -n clmove-$n link set wire up
  [ -z "${RATE:-}" ] || tc -n clmove-$n qdisc add dev wire root tbf rate "$RATE" burst 256k latency 50ms
  echo $subnet.$n slots=1 >>"$hosts"
done
export OMPI_MCA_orte_default_hostfile="$hosts" OMPI_MCA_rmaps_base_mapping_policy=node
export OMPI_MCA_plm_rsh_agent="sh $(realpath "$0") --enter" OMPI_MCA_btl=self,vader,tcp
export OMPI_MCA_oob_tcp_if_include=wire OMPI_MCA_btl_tcp_if_include=wire
ip netns exec clmove-1 "$@"
