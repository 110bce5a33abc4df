name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # pi needs Node 22, so its tests are skipped on 20.
        node: [20, 22]
    steps:
      - uses: actions/checkout@v4
        with:
          # The migration's test builds release 0.1.0 from the history.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - name: Allow the sandboxes that clients run in
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qqy bubblewrap socat zsh python3-fusepy
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install actionlint
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$(go env GOPATH)/bin" >> "$GITHUB_PATH"
      - run: .ci/run
      - name: Play the stories for macOS, which need root
        run: sudo env "PATH=$PATH" npm run test:macos

  # Most tests and the trial use bash and the GNU tools. These steps need only Node and git.
  other-systems:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: npx vitest run test/layers.test.ts test/freshness/notes.test.ts
      - name: Play two sessions through the spawned hook
        run: npm run demo
      - name: Judge the example policy's cases on real git
        run: node ../../dist/cli.js test
        working-directory: examples/policy
      - run: node dist/cli.js audit skills examples plugin
