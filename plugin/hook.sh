# The hook of the Claude Code plugin. A plugin that was installed from git has no build, and uses the cotenant on the PATH.
_cli=$CLAUDE_PLUGIN_ROOT/dist/cli.js
[ -f "$_cli" ] || { _cli=$(command -v cotenant) && _cli=${_cli%/bin/*}/lib/node_modules/cotenant/dist/cli.js; }
[ -f "$_cli" ] || exec cotenant "$@"
. "$CLAUDE_PLUGIN_ROOT/plugin/resident.sh"
# The Node on the PATH may be missing, or too old.
node "$_cli" "$@" 2>/dev/null && exit 0
exec cotenant "$@"
