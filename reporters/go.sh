# Sourced by the shim for `go`. It runs `go test` with -json, keeps the events, and prints them as text.
# It returns for any other command. `src/system/test-runners/go.ts` reads what it leaves.

lineage_go() {
  # -C must be the first flag, before or after the command.
  local chdir="" tags="" mod="" modfile="" files="" shown=failures previous="" word
  case $1 in -C) chdir=$2 && shift 2 ;; -C=*) chdir=${1#*=} && shift ;; esac
  [ "${1-}" = test ] || return
  shift
  case ${1-} in -C) chdir=$2 && shift 2 ;; -C=*) chdir=${1#*=} && shift ;; esac

  for word in "$@"; do
    case $word in --?*) word=${word#-} ;; esac
    case $previous in -tags | -mod | -modfile) word=$previous=$word ;; esac
    case $word in
      -args) break ;;
      -c | -n | -h | -help | -list | -list=* | -json=false) return ;;
      -json | -json=true) shown=events ;;
      -v | -v=true | -test.v | -bench | -bench=* | -fuzz | -fuzz=*) [ $shown = events ] || shown=all ;;
      -tags=*) tags=$word ;;
      -mod=*) mod=$word ;;
      -modfile=*) modfile=$word ;;
      [!-]*.go) files="$files$word
" ;;
    esac
    previous=$word
  done
  command -v awk >/dev/null && lineage_start_run go || return

  {
    {
      go ${chdir:+"-C=$chdir"} test -json "$@" 2>&1 >&3 3>&-
      echo $? >"$lineage_run/status"
    } | tee "$lineage_run/errors" >&2 3>&-
  } 3>&1 | tee "$lineage_run/events" | run=$lineage_run awk -v shown=$shown -f "$lineage_scratch/go.awk"

  # The events name packages, and only go knows which files are in each.
  set -f
  IFS='
'
  go ${chdir:+"-C=$chdir"} list -e ${tags:+"$tags"} ${mod:+"$mod"} ${modfile:+"$modfile"} \
    -f '{{.ImportPath}}	{{.Dir}}	{{join .TestGoFiles "\t"}}	{{join .XTestGoFiles "\t"}}' \
    ${files:-$(cat "$lineage_run/names" 2>/dev/null)} >"$lineage_run/packages" 2>/dev/null
  lineage_exit
}

[ $# = 0 ] || lineage_go "$@"
