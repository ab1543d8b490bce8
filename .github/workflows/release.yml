# For a tag such as v0.1.0: builds every package, attaches them to a release, and publishes the playground.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest runner, since a native wheel needs a C library as new as the one that it was built with.
          - { runner: ubuntu-22.04, steps: wasi wheel native playground npm vscode, files: "dist/*.*" }
          - { runner: ubuntu-22.04-arm, steps: native }
          - { runner: macos-15, steps: native }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - uses: actions/setup-python@v5
        with: { python-version: "3.12" }
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup update stable && rustup default stable
      - run: cargo xtask dist ${{ matrix.steps }}
      - run: pipx run --spec "$(echo dist/native/*.whl)" allot test examples/gpu/tests.yml
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.runner }}
          path: |
            dist/native/*.whl
            ${{ matrix.files }}
      - if: matrix.files
        uses: actions/upload-pages-artifact@v3
        with: { path: dist/playground }

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { pattern: "packages-*", path: packages }
      - run: find packages -type f -exec gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes {} +
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  playground:
    needs: release
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
