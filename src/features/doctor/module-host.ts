/** A program that loads a module as pi or OpenCode does, makes one shell call, and prints the refusal if there is one. */
export const MODULE_HOST = `
import fs from "node:fs";
const { client, url, sessionId, command, cwd } = JSON.parse(fs.readFileSync(0, "utf8"));
const plugin = (await import(url)).default;
const nothing = () => {};

async function inPi() {
  const handlers = {};
  await plugin({ on: (name, handler) => (handlers[name] = handler), registerCommand: nothing });
  const context = { cwd, hasUI: false, sessionManager: { getSessionId: () => sessionId } };
  const call = { toolName: "bash", toolCallId: sessionId, input: { command } };
  return handlers.tool_call && ((await handlers.tool_call(call, context))?.reason ?? "");
}

async function inOpenCode() {
  const hooks = await plugin.server({ directory: cwd, worktree: cwd, client: { tui: { showToast: async () => {} } } });
  const call = { tool: "bash", sessionID: sessionId, callID: sessionId };
  return hooks["tool.execute.before"]?.(call, { args: { command } }).then(() => "", (error) => error.message);
}

const refusal = await (client === "pi" ? inPi() : inOpenCode());
if (refusal === undefined) console.error("it finds no copy of cotenant to load: the package was moved or deleted");
else fs.writeSync(1, refusal);
process.exit(0);
`;
