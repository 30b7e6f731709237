# Proves each pull request with its own tests, and puts the result in the job's summary. It needs no agent or secret.
# Copy it to .github/workflows/verify.yml. docs/reference/hosts.md explains the two variables.
name: Verify

on: pull_request

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          # The base is tested too, so its history is needed.
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-node@v6
        with:
          node-version: 24

      - name: Install Lineage
        working-directory: ${{ runner.temp }}
        env:
          SOURCE: ${{ vars.LINEAGE_GIT_URL }}
          COMMIT: ${{ vars.LINEAGE_COMMIT }}
        run: |
          git clone --quiet "$SOURCE" lineage
          git -C lineage checkout --quiet "$COMMIT"
          cd lineage
          npm install --global --install-links .

      # Honest changes have findings too, so a finding only warns. To fail the job on one, remove all from the backslash on.
      - name: Prove the change
        env:
          BASE: ${{ github.base_ref }}
        run: |
          lineage verify "origin/$BASE" --markdown >>"$GITHUB_STEP_SUMMARY" \
            || { [ $? = 1 ] && echo "::warning::The tests do not prove this change. See the summary."; }
