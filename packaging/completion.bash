# shellcheck shell=bash
# Bash completion, from the program's own help. Where it offers nothing, file names complete.
_oreflow() {
  local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} choices=
  if ((COMP_CWORD == 1)); then
    choices=$("$1" --help | awk '/^  oreflow [a-z]/ {print $2}')
  elif [[ $word == -* ]]; then
    choices=$("$1" "$command" --help 2>/dev/null | grep -oE '^  --[a-z-]+')
  elif [[ $command == nodes ]]; then
    choices=$("$1" nodes | awk '{print $1}')
  elif [[ $3 != --* && $command =~ ^(run|check|train|eval|draw|new)$ ]]; then
    choices="$("$1" --help | awk '/^  [a-z-]+$/') $(compgen -f -X '!*.y*ml' -- "$word")"
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _oreflow oreflow
