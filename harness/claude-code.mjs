// Claude Code's side of the hook: what it sends, what its edit tools do, and how it reads the reply.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

/** One conversation. `client` is the process that it lives in, and a subagent has its parent's `id` and an `agentId`. */
export class Session {
  constructor({ name, cwd, client, env = {}, id = randomUUID(), agentId }) {
    Object.assign(this, { name, cwd, client, id, agentId, extraEnv: env });
  }

  /** What the client adds to the environment of hooks and commands. */
  get env() {
    return {
      CLAUDE_PID: String(this.client.pid),
      CLAUDE_CODE_SESSION_ID: this.id,
      COTENANT_NAME: this.name,
      ...this.extraEnv,
    };
  }

  payload(event, fields = {}) {
    const agent = this.agentId && { agent_id: this.agentId, agent_type: this.name };
    return JSON.stringify({ session_id: this.id, cwd: this.cwd, hook_event_name: event, ...agent, ...fields });
  }

  /**
   * The fields that both events of a call carry. A call is a command, `{ file, content }` for Write,
   * `{ file, from, to }` for Edit, or `{ tool, input }`.
   */
  fieldsOf(call) {
    const fields = (tool_name, tool_input) => ({ tool_name, tool_input, tool_use_id: `toolu_${randomUUID()}` });
    if (typeof call === "string") return fields("Bash", { command: call });
    if (call.tool) return fields(call.tool, call.input);
    const file_path = path.resolve(this.cwd, call.file);
    if (call.content !== undefined) return fields("Write", { file_path, content: call.content });
    return fields("Edit", { file_path, old_string: call.from, new_string: call.to });
  }

  /** Does what Write or Edit does. False if the text to replace is not there. */
  applyEdit({ file, content, from, to }) {
    const target = path.resolve(this.cwd, file);
    const text = content === undefined ? fs.readFileSync(target, "utf8") : "";
    if (content === undefined && !text.includes(from)) return false;
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, content ?? text.replace(from, () => to));
    return true;
  }
}

/** `decision` is "deny", "ask" or undefined; `text` is all that the model reads; `rules` are those that it names. */
export function readReply(json) {
  const reply = JSON.parse(json);
  const { permissionDecision, permissionDecisionReason, additionalContext } = reply.hookSpecificOutput ?? {};
  const text = [permissionDecisionReason, additionalContext, reply.reason].filter(Boolean).join("\n");
  return {
    decision: permissionDecision,
    text,
    toPerson: reply.systemMessage ?? "",
    rules: [...text.matchAll(/\(rule ([\w-]+)\)/g)].map(([, rule]) => rule),
    advice: /^Instead: `([^`]+)`$/m.exec(text)?.[1],
  };
}
