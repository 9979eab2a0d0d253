# shellcheck shell=bash
# Completion for swhy. Commands and options come from its own --help, so they are never out of date.
_swhy() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 choices
    # Bash splits --last=week into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=

    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$program" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }')"
    elif [[ $previous == --last ]]; then
        choices="day week month quarter"
    elif [[ $word == -* ]]; then
        choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -nE 's/^  (-., )?(--[a-z0-9-]+).*/\2/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# Anything else is a file name.
complete -o default -F _swhy swhy
