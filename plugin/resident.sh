# Has the watcher answer this hook, so that Node need not start. It is sourced with the hook's arguments, and with $_cli
# naming dist/cli.js. It exits once it has printed a reply. If it returns, stdin has the payload for the spawned hook.
# src/resident is the other end.

# Sets $_folder to that of the watcher whose tree we stand in. Failing that, any will do.
_find_watcher() {
  _folder= _longest=-1
  read -r _build <"${_cli%/*}/build-id" || return
  for _each in "$_folders"/*."$_build".*; do
    _pid=${_each##*/} && _pid=${_pid%%.*}
    [ -O "$_each" ] && [ -p "$_each/pings" ] && [ -f "$_each/roots" ] && kill -0 "$_pid" || continue
    # In a container or a sandbox, paths and process ids mean something else.
    [ ! -d /proc/self/ns ] || { [ "/proc/$_pid/ns/mnt" -ef /proc/self/ns/mnt ] && [ "/proc/$_pid/ns/pid" -ef /proc/self/ns/pid ]; } || continue
    [ -n "$_folder" ] || _folder=$_each
    while IFS= read -r _root; do
      case $PWD/ in "$_root"/*) [ ${#_root} -le $_longest ] || _folder=$_each _longest=${#_root} ;; esac
    done <"$_each/roots"
  done
  [ -n "$_folder" ]
}

# The watcher signals URG when it has appended the reply, and WINCH when asked again while it is still at work. Both are
# ignored by default, so a late one harms nothing. Succeeds unless the watcher is dead, or silent for a second.
_await_watcher() {
  _done= _timer= _silent=0
  trap '_done=1; kill -9 $_timer' URG
  trap '_silent=0' WINCH
  while [ -z "$_done" ] && [ $((_silent += 1)) -le 4 ] && echo $$ >&8; do
    # Until it has started, it has this shell's trap for TERM.
    LC_ALL=C PATH=$_path sleep 0.25 >&- 8>&- 9>&- &
    _timer=$!
    [ -z "$_done" ] || kill -9 $_timer
    while kill -0 $_timer; do wait $_timer; done
    _timer=
  done
  [ -n "$_done" ]
}

_ask_watcher() {
  _call=$_folder/calls/$$
  # Opening a pipe both ways never waits. Once that end is closed, a write fails if nobody reads.
  command exec 9<>"$_folder/pings" 8>"$_folder/pings" 9>&- 9<>"$_call" || return
  { printf '%s\0' "$2" "$3" "$PPID" "$PWD" && export -p && printf '\0%s\0' "$_payload"; } >&9 || return
  # Later hooks are not to wait for it too. It writes the file again if it recovers.
  _await_watcher || { PATH=$_path rm -f "$_folder/roots"; return 1; }
  _reply=
  while IFS= read -r _line; do _reply="$_reply$_line
"; done <&9
  [ -n "$_reply" ]
}

unset _payload _reply _line _call
_folders=${XDG_STATE_HOME:-$HOME/.local/state}/cotenant/resident _path=/usr/bin:/bin:$PATH
if [ ! -t 0 ] && [ ! -e "${XDG_DATA_HOME:-$HOME/.local/share}/cotenant/spawned/$2" ]; then
  # Watchers listen only once a hook has come this way.
  [ -e "$_folders/wanted" ] || (umask 077 && PATH=$_path mkdir -p "$_folders" && : >"$_folders/wanted")
  if _find_watcher && _payload=$(LC_ALL=C PATH=$_path exec cat); then
    trap '' PIPE
    trap 'PATH=$_path rm -f "$_call"; exit 1' HUP INT TERM
    # The last line is a receipt. Without it, the watcher says again what the reply had to tell.
    _ask_watcher "$@" && printf %s "$_reply" && { echo >&9; exit 0; }
    trap - HUP INT TERM PIPE URG WINCH
    PATH=$_path rm -f "$_call"
    exec 8>&- 9<&- <<END
$_payload
END
  fi
fi 2>/dev/null
