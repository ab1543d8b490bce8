# The hooks run the `allot` that is on the PATH. Give each `files:` for your own rule files.
# docs/review/reviewing.md has a hook that installs the command from a wheel.
- id: allot-lint
  name: allot lint
  description: Finds mistakes in rule files.
  entry: allot lint
  language: system
  files: '(^|/)tpv[^/]*(/.*)?\.ya?ml(\.j2)?$'
  require_serial: true

- id: allot-fmt
  name: allot fmt
  description: Tidies rule files in place.
  entry: allot fmt --write
  language: system
  files: '(^|/)tpv[^/]*(/.*)?\.ya?ml$'

- id: allot-test
  name: allot test
  description: Runs the suites that `args` names.
  entry: allot test
  language: system
  files: '\.ya?ml(\.j2)?$'
  pass_filenames: false
