# Save this as .github/workflows/allot.yml. In `uses`, put the repository and a release's tag of your copy of allot.
name: Job rules
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/allot/wasi-cli/hosts/github@TAG
        with:
          comment: true
