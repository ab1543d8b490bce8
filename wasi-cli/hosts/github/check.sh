#!/bin/bash
# Runs `allot check` for the Action: annotations on the changed lines, the run's summary, and perhaps a comment.
set -euo pipefail

check=(allot check "--site=$ALLOT_SITE")
# The first push of a branch has only zeros for the commit before it.
if [[ "$ALLOT_AGAINST" =~ ^0*$ ]]; then
  echo "::notice title=allot check::There is no earlier commit to compare with, so every finding counts."
elif git rev-parse --quiet --verify --end-of-options "$ALLOT_AGAINST^{commit}" >/dev/null; then
  check+=("--against=$ALLOT_AGAINST")
else
  # The usual checkout has just one commit.
  depth=()
  [ "$(git rev-parse --is-shallow-repository)" = false ] || depth=(--depth=1)
  git fetch --quiet --no-tags "${depth[@]}" --end-of-options origin "$ALLOT_AGAINST"
  check+=("--against=$(git rev-parse FETCH_HEAD)")
fi

status=0
"${check[@]}" --format github || status=$?
[ "$status" -le 1 ] || exit "$status"

report=$RUNNER_TEMP/allot-check.md
"${check[@]}" --format markdown >"$report" 2>/dev/null || [ $? -eq 1 ]
cat "$report" >>"$GITHUB_STEP_SUMMARY"
if [ -n "$ALLOT_COMMENT_ON" ]; then
  gh pr comment "$ALLOT_COMMENT_ON" --edit-last --create-if-none --body-file "$report" ||
    echo "::warning title=allot check::The comment could not be written, as from a fork. The run's summary has the report."
fi
exit "$status"
