# The hook of the Claude Code plugin. A plugin that was installed from git has no build, and uses the cotenant on the PATH.
cli=$CLAUDE_PLUGIN_ROOT/dist/cli.js
[ -f "$cli" ] || { cli=$(command -v cotenant) && cli=${cli%/bin/*}/lib/node_modules/cotenant/dist/cli.js; }
[ -f "$cli" ] || exec cotenant "$@"
. "$CLAUDE_PLUGIN_ROOT/plugin/resident.sh"
command -v node >/dev/null && exec node "$cli" "$@"
exec cotenant "$@"
