#!/bin/bash
# Usage (as root, after install.sh): run.sh ALLOT [slurm] [kubernetes] [offline] [drmaa]
# Has real schedulers judge what the command ALLOT prints. Each part runs in a network namespace with only loopback.
# drmaa runs only when named: it needs slurm-drmaa built from source, with its library in $DRMAA_LIBRARY_PATH.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
export ALLOT_CACHE=${ALLOT_CACHE:-$HOME/.cache/allot}
ALLOT=$(realpath "$1")
export ALLOT PYTHONDONTWRITEBYTECODE=1
shift
pytest=("$ALLOT_CACHE/schedulers/bin/pytest" --quiet -p no:cacheprovider)

[ $# -gt 0 ] || set -- slurm kubernetes offline
status=0
for part in "$@"; do
  case $part in
    slurm) "$here/with-slurm.sh" "${pytest[@]}" "$here/test_slurm.py" ;;
    drmaa) "$here/with-slurm.sh" "${pytest[@]}" "$here/test_drmaa.py" ;;
    kubernetes) "$here/with-kubernetes.sh" "${pytest[@]}" "$here/test_kubernetes.py" ;;
    offline)
      unshare --net bash -c 'ip link set lo up && exec "$@"' - \
        "${pytest[@]}" "$here"/test_{htcondor,toil,nextflow,containers}.py
      ;;
    *) echo "run.sh: unknown part $part" >&2 && false ;;
  esac || status=1
done
exit $status
