#!/bin/bash
# Usage (as root): with-kubernetes.sh COMMAND [ARG...]
# Starts an API server and a scheduler, with no kubelet, in a network namespace that holds only loopback, and runs
# COMMAND with a kubectl that talks to them. LIMIT is the seconds that COMMAND may take (300).
set -eu
if [ -z "${IN_TESTBED:-}" ]; then
  IN_TESTBED=1 exec unshare --net --pid --fork --kill-child --mount-proc bash "$0" "$@"
fi
ip link set lo up

bed=$(mktemp -d)
programs=${ALLOT_CACHE:-$HOME/.cache/allot}/kubernetes/bin
export KUBECONFIG=$bed/config KUBECACHEDIR=$bed/cache PATH=$PATH:$programs

daemons=()
start() {
  "$programs/$1" "${@:2}" >"$bed/$1.out" 2>&1 &
  daemons+=($!)
}
stop() {
  kill -9 "${daemons[@]}" 2>/dev/null || true
  wait 2>/dev/null
  rm -rf "$bed"
}
trap stop EXIT

openssl genrsa -out "$bed/accounts.key" 2048 2>/dev/null
token=$(openssl rand -hex 16)
echo "$token,admin,1,system:masters" >"$bed/tokens"
start etcd --data-dir "$bed/etcd" --listen-client-urls http://127.0.0.1:12379 \
  --advertise-client-urls http://127.0.0.1:12379 --listen-peer-urls http://127.0.0.1:12380
# The two admission plug-ins that are turned off wait for a controller manager, and none runs here.
start kube-apiserver --etcd-servers=http://127.0.0.1:12379 --bind-address=127.0.0.1 --advertise-address=127.0.0.1 \
  --secure-port=16443 --endpoint-reconciler-type=none --cert-dir="$bed/certs" --token-auth-file="$bed/tokens" \
  --service-cluster-ip-range=127.1.0.0/24 --service-account-issuer=https://localhost \
  --service-account-key-file="$bed/accounts.key" --service-account-signing-key-file="$bed/accounts.key" \
  --disable-admission-plugins=ServiceAccount,TaintNodesByCondition
{
  kubectl config set-cluster bed --server=https://127.0.0.1:16443 --certificate-authority="$bed/certs/apiserver.crt"
  kubectl config set-credentials bed --token="$token"
  kubectl config set-context bed --cluster=bed --user=bed
  kubectl config use-context bed
} >/dev/null
for second in $(seq 120); do
  kubectl get namespace default >/dev/null 2>&1 && break
  if [ "$second" = 120 ]; then
    tail "$bed"/*.out >&2
    exit 1
  fi
  sleep 1
done
start kube-scheduler --kubeconfig="$KUBECONFIG" --secure-port=0 --leader-elect=false
timeout "${LIMIT:-300}" "$@"
