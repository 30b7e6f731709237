#!/bin/sh
# Stands on PATH as shims/NAME/NAME, and runs the real NAME with its hook.
. "${0%/shims/*}/env.sh"

# A version manager's own shim may search PATH again, and must not come back here.
lineage_without "$PATH" "${0%/*}:"
PATH=$lineage_rest

# The line may have replaced NODE_OPTIONS or PYTHONPATH, so they are added to again.
case ${0##*/} in
  node)
    case " $* ${NODE_OPTIONS-} " in
      # The permission model would refuse to read the preload.
      *" --permission "* | *" --experimental-permission "*) lineage_unhook_node ;;
      *) lineage_hook_node ;;
    esac
    ;;
  go | cargo | dotnet) . "$lineage_scratch/${0##*/}.sh" ;;
  *) lineage_hook_python ;;
esac
exec "${0##*/}" "$@"
