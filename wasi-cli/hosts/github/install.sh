#!/bin/bash
# Installs the command from a wheel, unless it is on the path: the one that is named, or one of this Action's release.
set -euo pipefail
if command -v allot >/dev/null; then
  exit
fi

folder=$RUNNER_TEMP/allot
python3 -m venv "$folder"
pip=("$folder/bin/pip" --quiet --disable-pip-version-check)
if [ -z "$ALLOT_WHEEL" ]; then
  mkdir -p "$folder/released"
  if ! gh release download "$ALLOT_REF" --repo "$ALLOT_REPOSITORY" --pattern '*.whl' --dir "$folder/released"; then
    echo "::error title=allot check::Use the Action at the tag of a release, or name a wheel in its input wheel."
    exit 2
  fi
  # pip picks the one for this machine. It is kept from the index, where the name is not ours.
  "${pip[@]}" download --no-index --no-deps --find-links "$folder/released" --dest "$folder/chosen" allot-rules
  ALLOT_WHEEL=$(echo "$folder"/chosen/*.whl)
fi
"${pip[@]}" install -- "$ALLOT_WHEEL"
# Only the command joins the path, and not this Python.
mkdir -p "$folder/command"
ln -sf "$folder/bin/allot" "$folder/command/allot"
echo "$folder/command" >>"$GITHUB_PATH"
