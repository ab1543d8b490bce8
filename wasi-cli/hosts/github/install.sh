#!/bin/bash
# Builds the command from the checkout that holds this Action, unless it is on the path or in the cache.
# With --key, it only prints the cache's key for that checkout.
set -euo pipefail
cd "$(dirname "$0")/../../.."

if [ "${1:-}" = --key ]; then
  echo "key=$(find Cargo.lock core wasi-cli/src -type f -print0 | sort -z | xargs -0 cat | git hash-object --stdin)"
elif ! command -v allot >/dev/null; then
  [ -x "$RUNNER_TEMP/allot/bin/allot" ] || cargo install --locked --path wasi-cli --root "$RUNNER_TEMP/allot"
  echo "$RUNNER_TEMP/allot/bin" >>"$GITHUB_PATH"
fi
