#!/bin/bash
# Usage (as root): with-slurm.sh COMMAND [ARG...]
# Starts a throw-away Slurm in a network namespace that holds only loopback, runs COMMAND against it, and stops it.
# COMMAND finds a scratch folder in $TESTBED. Node gpu1 really runs jobs: its devices 0 and 1 are of type a100, 2 and 3
# are t4, and 4 is a100_1g.5gb. They are copies of /dev/null, so the index that a job gets tells its model.
#   JOB_SUBMIT=FILE    load this job_submit.lua
#   EXTRA_CONF='K=V'   lines to append to slurm.conf
#   WIDE=1             add the nodes and partitions of slurm/wide.conf, which run jobs too
#   LIMIT=300          seconds that COMMAND may take
#   KEEP=1             keep the scratch folder and its logs
set -eu
here=$(cd "$(dirname "$0")" && pwd)
if [ -z "${IN_TESTBED:-}" ]; then
  IN_TESTBED=1 exec unshare --net --uts --pid --fork --kill-child --mount-proc bash "$here/with-slurm.sh" "$@"
fi
ip link set lo up
ip addr add 127.0.0.2/8 dev lo # getaddrinfo(AI_ADDRCONFIG) fails while 127.0.0.1 is the only address
hostname localhost

TESTBED=$(mktemp -d)
chmod 755 "$TESTBED"
mkdir "$TESTBED"/{state,spool,dev}
export TESTBED SLURM_CONF=$TESTBED/slurm.conf

daemons=()
start() {
  "$@" >>"$TESTBED/$1.out" 2>&1 &
  daemons=($! "${daemons[@]}")
}
stop() {
  for daemon in "${daemons[@]}"; do
    if kill "$daemon" 2>/dev/null; then wait "$daemon" || true; fi
  done
  if [ -n "${KEEP:-}" ]; then echo "kept $TESTBED" >&2; else rm -rf "$TESTBED"; fi
}
wait_for() {
  for _ in $(seq 300); do
    "$@" >/dev/null 2>&1 && return
    sleep 0.2
  done
  echo "gave up waiting for: $*" >&2
  tail -n 15 "$TESTBED"/*.out >&2
  exit 1
}
is_idle() { [ "$(sinfo -h -N -n "$1" -o %t | sort -u)" = idle ]; }
trap stop EXIT

for index in 0 1 2 3 4; do mknod "$TESTBED/dev/nvidia$index" c 1 3; done
for name in slurm gres; do sed "s#@D@#$TESTBED#g" "$here/slurm/$name.conf.in" >"$TESTBED/$name.conf"; done
if [ -n "${JOB_SUBMIT:-}" ]; then
  cp "$JOB_SUBMIT" "$TESTBED/job_submit.lua"
  echo JobSubmitPlugins=lua >>"$SLURM_CONF"
fi
wide=()
if [ -n "${WIDE:-}" ]; then
  wide=(w1 w2 w3 w4 h1 h2)
  sed -i -E 's#^(Slurmd(SpoolDir|PidFile|LogFile)=.*)#\1.%n#' "$SLURM_CONF"
  for node in gpu1 "${wide[@]}"; do mkdir "$TESTBED/spool.$node"; done
  cp "$here/slurm/wide.conf" "$TESTBED"
  echo "Include wide.conf" >>"$SLURM_CONF"
  echo "NodeName=w[1-4],h[1-2] Name=gpu File=$TESTBED/dev/nvidia[0-3]" >>"$TESTBED/gres.conf"
fi
echo "${EXTRA_CONF:-}" >>"$SLURM_CONF"

(umask 077 && head -c 128 /dev/urandom >"$TESTBED/munge.key")
start munged -F --socket="$TESTBED/munge.sock" --key-file="$TESTBED/munge.key" \
  --pid-file="$TESTBED/munged.pid" --seed-file="$TESTBED/munged.seed"
wait_for munge -S "$TESTBED/munge.sock" -n
start slurmctld -D -c
for node in gpu1 "${wide[@]}"; do start slurmd -D -N "$node"; done
for node in gpu1 "${wide[@]}"; do wait_for is_idle "$node"; done
timeout "${LIMIT:-300}" "$@"
