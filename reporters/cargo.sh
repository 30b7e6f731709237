# Sourced by the shim for `cargo`. It runs `cargo test` and keeps its output, with the list of what was built.
# It returns for any other command. `src/system/test-runners/cargo.ts` reads what it leaves.

lineage_cargo() {
  local command="" previous="" quiet=0 word
  # Without --no-fail-fast, a known failure in one binary would hide a new one in the next.
  local flags="--message-format=json-render-diagnostics --no-fail-fast"
  for word in "$@"; do
    case $word in
      -h | --help | --no-run | --list | --message-format* | --format*) return ;;
      -* | +*) ;;
      *) case $previous in --color | --config | -C | -Z) ;; *) command=${command:-$word} ;; esac ;;
    esac
    previous=$word
  done
  case $command in test | t) ;; *) return ;; esac
  command -v awk >/dev/null && lineage_start_run cargo || return

  # A quiet run prints dots for names, so cargo.awk does the quieting.
  for word in "$@"; do
    shift
    case $word in
      -q | --quiet) quiet=1 ;;
      --no-fail-fast) ;;
      "$command") set -- "$@" "$word" $flags && flags="" ;;
      *) set -- "$@" "$word" ;;
    esac
  done

  # cargo names each binary on stderr, and its tests answer on stdout. Only one pipe keeps those in order.
  {
    CARGO_TERM_QUIET=false cargo "$@" 2>&1
    echo $? >"$lineage_run/status"
  } | tee "$lineage_run/output" | awk -v quiet=$quiet -f "$lineage_scratch/cargo.awk"
  lineage_exit
}

lineage_cargo "$@"
