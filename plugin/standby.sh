# Succeeds once `cotenant mcp` has answered this hook call, and fails if the spawned hook must. It leaves stdin unread.
# COTENANT_STANDBY is the pid of the client that runs the hook.
pipe="${XDG_STATE_HOME:-$HOME/.local/state}/cotenant/resident/$COTENANT_STANDBY-$CLAUDE_CODE_SESSION_ID"
# Opening a pipe both ways never waits. Once that end is closed, the read ends when the server does.
[ -p "$pipe.ping" ] && [ -p "$pipe.pong" ] &&
  command exec 8<>"$pipe.pong" 9<"$pipe.pong" && exec 8>&- &&
  echo "$CLAUDE_CODE_SESSION_ATTENDED" 1<>"$pipe.ping" && read -r _ <&9
