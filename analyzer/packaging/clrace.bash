# shellcheck shell=bash
# Completion for clrace. The commands, options and rules come from clrace itself, and the
# bash-completion package is not needed.

# Prints what a pattern matches at the start of each line of a clrace command's output.
_clrace_entries() {
    local pattern=$1
    "${COMP_WORDS[0]/#\~\//$HOME/}" "${@:2}" 2>/dev/null | sed -En "s/^($pattern).*/\1/p"
}

_clrace_offer() {
    mapfile -t COMPREPLY < <(compgen "$@" -- "$current")
}

_clrace_rules() {
    _clrace_offer -W "$(_clrace_entries '[a-z-]+  ' explain)"
}

# Completes the program of `run`, `record` or `prove`, which starts at the given word, and its arguments.
_clrace_program() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif (($1 == COMP_CWORD)); then
        _clrace_offer -c
    fi
}

# An empty reply leaves file names to the shell.
_clrace() {
    local command=${COMP_WORDS[1]} current=${COMP_WORDS[COMP_CWORD]} option="" valued word i
    local formats="text json sarif html suppressions"
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _clrace_offer -W "$(_clrace_entries '  [a-z]+  ' --help) --help --version"
        return
    fi
    [[ $current != = ]] || current=""
    valued=" $(_clrace_entries '  -[-a-zA-Z]+ [A-Z]' "$command" --help | tr '\n' ' ')"
    for ((i = 2; i <= COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $option ]]; then
            [[ $word == = ]] || ((i == COMP_CWORD)) || option=""
        elif [[ $word == -- && $command == @(run|record|prove) ]] && ((i < COMP_CWORD)); then
            _clrace_program $((i + 1))
            return
        elif [[ $word != -* && $command == @(run|record|prove) ]]; then
            _clrace_program "$i"
            return
        elif [[ $word == -* && $valued == *" $word "* ]] && ((i < COMP_CWORD)); then
            option=$word
        fi
    done

    case $option in
    --level) _clrace_offer -W "fast standard full" ;;
    --format) _clrace_offer -W "$formats" ;;
    --also)
        # What follows the format is a file's name.
        [[ ${COMP_WORDS[COMP_CWORD - 1]} != --also ]] || _clrace_offer -S = -W "$formats"
        ((${#COMPREPLY[@]} == 0)) || compopt -o nospace 2>/dev/null
        ;;
    --fail-on) _clrace_offer -W "error warning unchecked never" ;;
    --disable) _clrace_rules ;;
    "")
        if [[ $current == -* ]]; then
            _clrace_offer -W "$(_clrace_entries '  -[-a-zA-Z]+' "$command" --help)"
        elif [[ $command == explain ]]; then
            _clrace_rules
        fi
        ;;
    esac
}

complete -o default -F _clrace clrace
