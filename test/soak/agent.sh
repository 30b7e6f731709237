# A `command` agent whose fault is the last word of its task's id. What it has done before, it tells
# from the worktree alone. It notes in the folder $1 each edit, and each report before and after writing it.
notes=$1 id=$LINEAGE_TASK work=src/$LINEAGE_TASK.txt
while read -r _; do :; done

report() {
  echo "$id" >> "$notes/reports"
  echo "{\"outcome\":\"$1\",\"state\":\"Ended.\",\"why_stopped\":\"No key for $id.\",\"usage\":{\"output\":1,\"usd\":1}}" > "$LINEAGE_REPORT"
  echo "$id" >> "$notes/reported"
  exit
}

if [ "$LINEAGE_STEP" = land ]; then
  kept=$(grep -v '^[<=>]\{7\}' src/shared.txt) && echo "$kept" > "$notes/$id" && mv "$notes/$id" src/shared.txt
  rm -f "src/only-$id"
fi
[ "$LINEAGE_STEP" = build ] || report done

[ -e "$work" ] && again=yes
# In a sandbox every process has the same id.
edit=$RANDOM$RANDOM
echo "edit $edit" >> "$work"
echo "$id edit $edit" >> "$notes/edits"

case ${id##*-}/$again in
  lies/ | swindles/*) echo BROKEN > "src/$id.bad" ;;
  lies/yes) rm -f "src/$id.bad" ;;
  crashes/ | dies/*) echo "$id fell over" >&2; exit 1 ;;
  hangs/) sleep 600 & sleep 600 ;;
  babbles/) while sleep 0.1; do echo "still at it"; done ;;
  lingers/*) sleep 600 & ;;
  conflicts/*) grep -qx "$id" src/shared.txt || echo "$id" >> src/shared.txt ;;
  # The tests allow one such file, so two of these are green alone and red together.
  clashes/*) rm -f src/only-*; touch "src/only-$id" ;;
  ticks/*) ticked=$(sed 's/\[ \]/[x]/' TODO.md) && echo "$ticked" > TODO.md ;;
  commits/*) git add -A && git commit -qm "My own commit" ;;
  stashes/*) echo more > "src/$id.more"; git stash -qu -- "src/$id.more"; git stash pop -q; git stash pop -q; git stash clear ;;
  configures/*) git config user.name Robot; git config commit.gpgsign true; git config core.fsmonitor false ;;
  branches/*) git checkout -qb "own-$edit" && git add -A && git commit -qm "My own commit" && git branch -f main && git branch -D mine ;;
  refuses/*) report blocked ;;
esac
report done
