# Every check in .ci/run, on Linux and on macOS.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - uses: actions/setup-node@v6
        with:
          node-version: 20
          cache: npm
          cache-dependency-path: |
            package-lock.json
            test/agents/package-lock.json

      - name: Install the programs that tests need on Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap socat ripgrep git-lfs git-crypt python3-pytest golang-go tmux zsh fish
          # Ubuntu 24.04's AppArmor otherwise keeps bubblewrap from using a user namespace.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          echo "LINEAGE_TEST_BROWSER=$(command -v google-chrome)" >> "$GITHUB_ENV"

      - name: Install the programs that tests need on macOS
        if: runner.os == 'macOS'
        run: |
          brew install ripgrep git-lfs git-crypt go tmux
          python3 -m pip install --break-system-packages pytest
          echo "LINEAGE_TEST_BROWSER=/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" >> "$GITHUB_ENV"
          echo /Applications/Firefox.app/Contents/MacOS >> "$GITHUB_PATH"

      - uses: mamba-org/setup-micromamba@v2
        id: tools
        with:
          environment-name: tools
          create-args: -c conda-forge temporalio-cli actionlint glab
          init-shell: none

      - name: Put Temporal, actionlint and glab on PATH
        env:
          TOOLS: ${{ steps.tools.outputs.environment-path }}
        run: echo "$TOOLS/bin" >> "$GITHUB_PATH"

      - run: npm ci --no-audit --no-fund
      - run: npm run typecheck && npm run lint && npm run format:check && npm run boundaries
      - run: npm test
