name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Install bubblewrap
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap
      # Ubuntu's AppArmor policy denies bubblewrap the user namespaces that it needs.
      - name: Allow user namespaces on this runner
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - name: Test and lint
        run: .ci/run
