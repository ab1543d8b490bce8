#!/bin/bash
# Usage (as root): with-accounting.sh COMMAND [ARG...]
# As tests/schedulers/with-slurm.sh, and with MariaDB and slurmdbd, so that `sacct` works. Memory is sampled every
# second, and a job that uses more than it was given is killed.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
if [ -z "${IN_TESTBED:-}" ]; then
  # with-slurm.sh sees the variable, and stays in this namespace.
  IN_TESTBED=1 exec unshare --net --uts --pid --fork --kill-child --mount-proc bash "$here/with-accounting.sh" "$@"
fi
ip link set lo up
ip addr add 127.0.0.3/8 dev lo # getaddrinfo(AI_ADDRCONFIG) fails while 127.0.0.1 is the only address
hostname localhost

folder=$(mktemp -d)
chmod 755 "$folder"
daemons=()
start() {
  "$@" >"$folder/$1.out" 2>&1 &
  daemons=($! "${daemons[@]}")
}
stop() {
  # Nothing that they hold is kept, so there is no need to wait for a clean stop.
  { kill -KILL "${daemons[@]}" && wait "${daemons[@]}"; } 2>/dev/null || true
  rm -rf "$folder"
}
wait_for() {
  for _ in $(seq 600); do
    "$@" >/dev/null 2>&1 && return
    sleep 0.2
  done
  echo "gave up waiting for: $*" >&2
  tail -n 15 "$folder"/*.out >&2
  exit 1
}
is_listening() { ss -Hltn "sport = $1" | grep -q .; }
trap stop EXIT

(umask 077 && head -c 128 /dev/urandom >"$folder/munge.key")
start munged -F --socket="$folder/munge.sock" --key-file="$folder/munge.key" \
  --pid-file="$folder/munged.pid" --seed-file="$folder/munged.seed"
# Without grant tables the server needs no system database, which takes seconds to make.
mkdir "$folder/data"
start mariadbd --no-defaults --datadir="$folder/data" --user=root --skip-grant-tables --innodb-log-file-size=8M \
  --innodb-flush-method=nosync --innodb-flush-log-at-trx-commit=0 --bind-address=127.0.0.1 --port=13306 \
  --socket="$folder/mariadb.sock" --pid-file="$folder/mariadb.pid"
wait_for munge -S "$folder/munge.sock" -n
wait_for is_listening 13306

(umask 077 && cat >"$folder/slurmdbd.conf") <<END
AuthType=auth/munge
AuthInfo=socket=$folder/munge.sock
DbdHost=localhost
DbdAddr=127.0.0.1
DbdPort=16821
CommunicationParameters=NoInAddrAny
SlurmUser=root
PidFile=$folder/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StoragePort=13306
StorageUser=root
END
SLURM_CONF=$folder/slurm.conf start slurmdbd -D
wait_for is_listening 16821

EXTRA_CONF="AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort=16821
AccountingStoragePass=$folder/munge.sock
AccountingStoreFlags=job_comment
JobAcctGatherFrequency=task=1
JobAcctGatherParams=OverMemoryKill
${EXTRA_CONF:-}" "$here/../schedulers/with-slurm.sh" "$@"
