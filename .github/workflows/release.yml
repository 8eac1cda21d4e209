name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  release:
    needs: check
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache: false
      - name: Build the packages
        run: VERSION="$GITHUB_REF_NAME" make dist
      # This runner keeps Ubuntu's restriction on user namespaces, so the demo also tries the package's AppArmor profile.
      - name: Install the Debian package, and run its demo
        run: |
          sudo apt-get update
          sudo apt-get install --yes ./dist/wavestack_*_amd64.deb
          wavestack demo --dir "$RUNNER_TEMP/demo"
          grep '^bubblewrap:' "$RUNNER_TEMP/demo/wavestack.yaml"
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes-file CHANGELOG.md
