# Notes how each piece of a shell command ends, and changes nothing of what it does. Neither
# `pipefail` nor `set -e` would do: they change it. A trap on SIGCHLD breaks $(...) in bash 5.2.
#
# A note is one line in the file $1: its kind, the statuses of a pipeline's stages, and the last
# stage's text, with a tab between them. $2 says which to follow of jobs, functions and subshells.
_bs_notes=$1 _bs_background=
_bs_shell= _bs_command= _bs_noted= _bs_count=0 _bs_since=0 _bs_jobs= _bs_job=

_bs_note() {
    if [[ $_bs_noted != *"<$1 $2 $3>"* ]]; then
        _bs_noted+="<$1 $2 $3>"
        printf '%s\t%s\t%s\n' "$1" "$2" "${3//$'\n'/ }" >>"$_bs_notes"
    fi
}

# Runs before each simple command, and is told how the one before it ended.
_bs_step() {
    [[ ${FUNCNAME[1]:-} != _bs_* ]] || return 0
    if [[ $_bs_shell != "$BASHPID" ]]; then
        # A subshell inherits no trap on its exit.
        _bs_shell=$BASHPID _bs_jobs= _bs_job=${!:-}
        trap '_bs_exit "${PIPESTATUS[*]}"' EXIT
    fi
    if [[ $1 == *[1-9]* ]]; then
        case $1:$_bs_command in
        [12]:\[* | 1:\(\(* | 1:test\ * | 1:read\ * | 1:IFS=*) ;;
        *) _bs_note ended "$1" "$_bs_command" ;;
        esac
    fi
    _bs_command=$BASH_COMMAND
    [[ -z $_bs_background || ${!:-} == "$_bs_job" ]] || _bs_job=$! _bs_jobs+=" $!"
    if ((++_bs_count % 32 == 1)); then
        # This function would take longer than a loop of builtins does.
        local now=${EPOCHREALTIME:-${SECONDS}000001}
        if ((${now//[!0-9]/} - _bs_since < 4000)); then
            trap - DEBUG RETURN
            _bs_note unwatched 0 ""
        fi
        _bs_since=${now//[!0-9]/}
    fi
}

_bs_return() { return "$1"; }

_bs_exit() {
    [[ $1 != *[1-9]* ]] || _bs_note ended "$1" "$_bs_command"
    [[ -z $_bs_jobs ]] || _bs_reap ended
}

# Of the background jobs, those that have ended; with `all`, each when it has.
_bs_reap() {
    local job status IFS=' '
    for job in $_bs_jobs; do
        if [[ $1 == all ]] || ! kill -0 "$job"; then
            builtin wait "$job" && continue || status=$?
            # 127 also stands for a job that the shell has forgotten, and then comes with a message.
            ((status != 127)) || builtin wait "$job" 2>|"$_bs_notes.error" || :
            ((status == 127)) && [[ -s $_bs_notes.error ]] || _bs_note background "$status" ""
        fi
    done 2>/dev/null
    _bs_jobs=
}

if [[ $2 == *jobs* ]]; then
    _bs_background=1
    # By itself, a bare `wait` forgets how the jobs ended.
    wait() {
        (($#)) || _bs_reap all
        builtin wait "$@"
    }
fi
# Otherwise its own changes to the traps would end with it.
declare -ft _bs_step
[[ $2 != *subshells* ]] || set -o functrace -o errtrace
trap '_bs_note untested "${PIPESTATUS[*]}" "$BASH_COMMAND" "$_"' ERR
# A function's end forgets its last pipeline. Any trap there is a step before that.
[[ $2 != *functions* ]] || trap : RETURN
trap '_bs_step "${PIPESTATUS[*]}" "$_"' DEBUG
