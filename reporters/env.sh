# Sourced before the user's line, and by each shim. It starts no process.
# Lineage puts lines above this one that set lineage_checkout, lineage_scratch and lineage_preload.

# Sets lineage_rest to the colon-separated list $1, without the entries that begin with $2.
lineage_without() {
  lineage_list=$1: lineage_rest=
  while [ -n "$lineage_list" ]; do
    case $lineage_list in "$2"*) ;; *) lineage_rest=$lineage_rest${lineage_list%%:*}: ;; esac
    lineage_list=${lineage_list#*:}
  done
  lineage_rest=${lineage_rest%:}
}

lineage_hook_node() {
  case ${NODE_OPTIONS-} in
    *"$lineage_preload"*) ;;
    *) export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }$lineage_preload" ;;
  esac
}

lineage_unhook_node() {
  case ${NODE_OPTIONS-} in
    "$lineage_preload") unset NODE_OPTIONS ;;
    *"$lineage_preload"*) NODE_OPTIONS=${NODE_OPTIONS%%"$lineage_preload"*}${NODE_OPTIONS#*"$lineage_preload"} ;;
  esac
}

# First, so that our sitecustomize is the one that is found. It then loads the one that it hides.
lineage_hook_python() {
  lineage_without "${PYTHONPATH-}" "$lineage_scratch/"
  export PYTHONPATH="$lineage_scratch/python${lineage_rest:+:$lineage_rest}"
}

lineage_hook() {
  lineage_hook_node
  lineage_hook_python
  # Only a program that is there gets a shim, so that `command -v go` still tells the truth.
  for lineage_shim in "$lineage_scratch"/shims/*; do
    if command -v "${lineage_shim##*/}" >/dev/null; then export PATH="$lineage_shim:$PATH"; fi
  done
}

# Makes the folder $lineage_run for a run of the runner $1, and hides the hooks from its tests.
lineage_start_run() {
  lineage_run=$(mktemp -d "$lineage_scratch/runs/$1.XXXXXX" 2>/dev/null) || return
  lineage_unhook_node
  lineage_without "$PATH" "$lineage_scratch/"
  PATH=$lineage_rest
  lineage_without "${PYTHONPATH-}" "$lineage_scratch/"
  if [ -n "$lineage_rest" ]; then PYTHONPATH=$lineage_rest; else unset PYTHONPATH; fi
}

# Ends the shim as the runner ended, whose status is in the run's folder.
lineage_exit() {
  read -r lineage_status <"$lineage_run/status" || exit 1
  exit "$lineage_status"
}
