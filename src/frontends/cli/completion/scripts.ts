/**
 * The scripts that `lineage completion` prints. They know no command: each passes the typed words to
 * `lineage complete`, so a script that a user has saved stays right after an upgrade.
 */
import type { Shell } from "./shells.ts";

/** What `lineage complete` prints when the shell should offer file names. No candidate starts with a colon. */
export const FILES = ":files";

// Bash splits `--task=id` into three words. No reply goes through `compgen -W`, which would expand it.
const BASH = `# Completion of lineage for bash. In ~/.bashrc: eval "$(lineage completion bash)"
_lineage() {
  local word value before=()
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == = ]] || before+=("$word")
  done
  COMPREPLY=()
  while IFS=$'\\t' read -r value _; do
    if [[ $value == ${FILES} ]]; then compopt -o default 2>/dev/null; else COMPREPLY+=("$value"); fi
  done <<<"$(command lineage complete -- "\${before[@]}" "$2" 2>/dev/null)"
  [[ \${COMPREPLY[0]-} ]] || COMPREPLY=()
}
complete -F _lineage lineage
`;

const ZSH = `#compdef lineage
# Completion of lineage for zsh. In ~/.zshrc, after compinit: eval "$(lineage completion zsh)"
_lineage() {
  local -a lines before=("\${(@Q)words[2,CURRENT-1]}")
  compset -P '--[^=]#=' && before+=("\${IPREFIX%=}")
  lines=(\${(f)"$(command lineage complete -- "\${before[@]}" "$PREFIX" 2>/dev/null)"})
  if [[ \${lines[1]-} == ${FILES} ]]; then
    _files
  else
    lines=("\${(@)lines/$'\\t'/:}")
    _describe lineage lines
  fi
}
if [[ \${funcstack[1]-} == _lineage ]]; then _lineage "$@"; else compdef _lineage lineage; fi
`;

const FISH = `# Completion of lineage for fish. Save it as ~/.config/fish/completions/lineage.fish
function __lineage_complete
    command -q lineage; or return
    set -l before (commandline -opc)
    set -e before[1]
    set -l word (commandline -ct)
    set -l flag (string match -r -- '^--[^=]+=' "$word")
    if set -q flag[1]
        set -a before (string trim -r -c = -- $flag)
        set word (string replace -- $flag '' $word)
    end
    for line in (command lineage complete -- $before "$word" 2>/dev/null)
        if test "$line" = ${FILES}
            printf '%s\\n' "$flag"(__fish_complete_path "$word")
        else
            printf '%s\\n' "$flag$line"
        end
    end
end
complete -c lineage -f -a '(__lineage_complete)'
`;

export const SCRIPTS: Record<Shell, string> = { bash: BASH, zsh: ZSH, fish: FISH };
