# Works the backlog each night, and opens a pull request for each task. lineage.yaml must have `via: pr`.
# Copy it to .github/workflows/lineage.yml. docs/reference/hosts.md lists the secret and the variables that it needs.
name: Lineage

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      retry:
        description: The id of a parked task to take up again

permissions: {}

# Two runs at once would pay for the same tasks twice.
concurrency:
  group: lineage
  cancel-in-progress: false

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: write # to push each task's branch
      pull-requests: write
      checks: read # these three are for `feedback: true`
      statuses: read
      actions: read
      # issues: write, if the backlog is GitHub's issues
    steps:
      - uses: actions/checkout@v6
        with:
          # A task's branch is how a new clone knows that its pull request is open.
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-node@v6
        with:
          node-version: 24

      - name: Install Lineage and the agent
        working-directory: ${{ runner.temp }}
        env:
          SOURCE: ${{ vars.LINEAGE_GIT_URL }}
          COMMIT: ${{ vars.LINEAGE_COMMIT }}
        run: |
          git clone --quiet "$SOURCE" lineage
          git -C lineage checkout --quiet "$COMMIT"
          cd lineage
          npm install --global --install-links .
          npm install --global @anthropic-ai/claude-code@2.1.358

      - name: Set up git
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git config --global user.name "github-actions[bot]"
          git config --global user.email "41898282+github-actions[bot]@users.noreply.github.com"
          gh auth setup-git

      # Without last night's journal, a parked task would be paid for again, and no pull request refreshed.
      - uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/kept
          key: lineage-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: lineage-

      - name: Carry on from last night
        id: carry-on
        run: |
          kept="$RUNNER_TEMP/kept"
          if [ -f "$kept/records.tar" ]; then tar -xf "$kept/records.tar"; fi
          if [ -f "$kept/work.bundle" ]; then
            git fetch --quiet "$kept/work.bundle" 'refs/heads/lineage/*:refs/heads/lineage/*'
          fi

      - name: Retry a parked task
        if: ${{ inputs.retry }}
        env:
          GH_TOKEN: ${{ github.token }}
          TASK: ${{ inputs.retry }}
        run: lineage retry -- "$TASK"

      - name: Work the backlog
        id: work
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GH_TOKEN: ${{ github.token }}
        # It is interrupted before the job's own limit, so that it can save its work.
        run: |
          code=0
          timeout --foreground --preserve-status --signal=INT --kill-after=5m 100m \
            lineage run --max-tasks 5 --budget 20 --json > "$RUNNER_TEMP/run.json" || code=$?
          case "$code" in
            0 | 3)
              # 3 is the usual end, but a refused push or an empty balance gives it too.
              obstacle=$(node -p 'require(process.argv[1]).obstacle?.replace(/\s+/g, " ") ?? ""' "$RUNNER_TEMP/run.json")
              if [ -n "$obstacle" ]; then echo "::error::$obstacle"; exit 1; fi
              if [ "$code" = 3 ]; then echo "::notice::Pull requests wait to be merged, or the budget is spent."; fi
              ;;
            1) echo "::error::A task is parked, or the base is red."; exit 1 ;;
            130) echo "::warning::The run was out of time." ;;
            *) exit "$code" ;;
          esac

      # Agents' raw output is left behind, since secrets are not masked in it.
      - name: Keep the journal, the entries and the branches
        id: keep
        if: ${{ always() && steps.carry-on.outcome == 'success' }}
        run: |
          kept="$RUNNER_TEMP/kept"
          rm -rf "$kept" && mkdir "$kept"
          git ls-files -z --others .lineage/log |
            tar -cf "$kept/records.tar" --ignore-failed-read .git/lineage/{journal.jsonl,inbox} --null -T -
          if [ -n "$(git rev-list -1 --branches='lineage/*' --not HEAD)" ]; then
            git bundle create --quiet "$kept/work.bundle" --branches='lineage/*' --not HEAD
          fi

      - uses: actions/cache/save@v5
        if: ${{ always() && steps.keep.outcome == 'success' }}
        with:
          path: ${{ runner.temp }}/kept
          key: lineage-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Write the report
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: lineage ui --export "$RUNNER_TEMP/report.html"

      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: lineage
          path: |
            ${{ runner.temp }}/report.html
            ${{ runner.temp }}/kept/work.bundle
          retention-days: 7
