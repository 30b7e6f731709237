# Sourced by the shim for `dotnet`. It runs `dotnet test` with a TRX logger, and gathers the files that it writes.
# It returns for any other command.

# Microsoft.Testing.Platform, which global.json can choose, refuses `--logger`.
lineage_takes_logger() {
  local folder=$PWD
  while [ -n "$folder" ] && [ ! -f "$folder/global.json" ]; do folder=${folder%/*}; done
  ! grep -qs Microsoft.Testing.Platform "$folder/global.json"
}

lineage_dotnet() {
  local has_trx="" results="" previous="" word
  for word in "$@"; do
    case "$previous $word" in
      *" -h" | *" --help" | *" -t" | *" --list-tests") return ;;
      "--logger trx"* | "-l trx"* | *" --logger"[:=]trx* | *" -l"[:=]trx*) has_trx=1 ;;
      "--results-directory "*) results=$word ;;
      *" --results-directory"[:=]*) results=${word#*[:=]} ;;
    esac
    previous=$word
  done
  lineage_takes_logger && lineage_start_run dotnet || return

  # A second TRX logger would replace the user's, and a folder of our own would move their other results.
  local prefix="lineage-${lineage_run##*.}"
  shift
  if [ -z "$has_trx" ]; then
    # The project comes first, and all that follows `--` is a setting of the run.
    case ${1--} in
      -*) set -- --logger "trx;LogFilePrefix=$prefix" "$@" ;;
      *) word=$1 && shift && set -- "$word" --logger "trx;LogFilePrefix=$prefix" "$@" ;;
    esac
  fi
  : >"$lineage_run/start"
  dotnet test "$@"
  local status=$? count=0 name="$prefix*.trx" take=mv
  [ -z "$has_trx" ] || name="*.trx" take=cp

  case $results in "" | /*) ;; *) results=$PWD/$results ;; esac
  find "$lineage_checkout" ${results:+"$results"} \( -name node_modules -o -name .git \) -prune -o \
    -type f -name "$name" -newer "$lineage_run/start" -print 2>/dev/null | sort -u |
    while IFS= read -r word; do
      count=$((count + 1))
      $take "$word" "$lineage_run/$count.trx" 2>/dev/null
    done
  echo $status >"$lineage_run/status"
  lineage_exit
}

[ "${1-}" != test ] || lineage_dotnet "$@"
