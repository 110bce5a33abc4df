// The OpenCode plugin. Version 1 calls `server` and version 2 calls `setup`.

import { portVariableAt } from "../../coordination/ports.ts";
import type { Verdict } from "../../guard/verdict.ts";
import type { Call } from "../../predict/call.ts";
import {
  cwdOf,
  isPipeline,
  isStopped,
  outputIfFailed,
  patchCall,
  readsIn,
  refusalOf,
  replaceCall,
  systemShellCall,
  type Tools,
  together,
  writeCall,
} from "../adapter.ts";
import { type EventFields, hostRuntime, judgeIn } from "../in-process.ts";
import { withHome, withPaths } from "../paths.ts";
import { type Fields, fieldsOf, listOf, nameOf, required, requiredName, textOf } from "../payload.ts";
import { toolCall } from "../tool-call.ts";

const fileIn = (input: Fields): string => requiredName(input, "filePath" in input ? "filePath" : "path");
const patch = (input: Fields): Call => patchCall(required(input, "patchText"));

const TOOLS: Tools = {
  bash: systemShellCall,
  shell: systemShellCall,
  write: (input) => writeCall(fileIn(input), input.content),
  edit: (input) => replaceCall(fileIn(input), input.oldString, input.newString, input.replaceAll),
  apply_patch: patch,
  patch,
};

/** SERVER_TOOL. The tools of other plugins may fit too, and are as little known. */
const MCP_TOOLS = ".+_.+";

interface ToolUse {
  readonly sessionID: string;
  readonly tool: unknown;
  readonly id: unknown;
  readonly input: unknown;
  readonly failureOutput?: string;
}

/** The conversations of one OpenCode process in one folder. */
class Conversations {
  /** Each conversation that has been seen, with the one that it is a subagent of. */
  private readonly parents = new Map<string, string | undefined>();

  constructor(
    private readonly directory: string,
    private readonly tell: (text: string) => void,
    /** How this version of the client reads a path. */
    private readonly locate: (file: string) => string = (file) => file,
  ) {}

  knows = (id: string): boolean => this.parents.has(id);

  register(id: string, parent: unknown): void {
    this.parents.set(id, nameOf(parent));
  }

  /** The id of the conversation's session in cotenant. */
  sessionIdOf(id: string): string {
    const top = this.rootOf(id);
    return top === id ? id : `${top}/${id}`;
  }

  /** Notices wait for the next tool result, since the model would take text in the prompt for the person's. */
  prompted(id: string, prompt: string | undefined): void {
    this.judge(id, () => ({ type: this.rootOf(id) === id ? "prompt" : "subagent-start", prompt }));
  }

  /** Throwing is how a plugin refuses a call. */
  before(use: ToolUse): void {
    const verdict = this.judgeCall("before-call", use);
    if (isStopped(verdict)) throw new Error(refusalOf(verdict));
  }

  /** Gives the text to add to the tool's result. */
  after(use: ToolUse, mute = false): string | undefined {
    return this.judgeCall("after-call", use, mute).context;
  }

  compacted(id: string): void {
    if (this.knows(id)) this.judge(id, () => ({ type: "heartbeat", compacted: true }));
  }

  turnEnded(id: string): void {
    if (this.knows(id)) this.judge(id, () => ({ type: this.rootOf(id) === id ? "turn-end" : "subagent-stop" }));
  }

  ended(id: string): void {
    if (this.knows(id) && this.rootOf(id) === id) this.judge(id, () => ({ type: "session-end" }));
    this.parents.delete(id);
  }

  endAll(): void {
    for (const id of [...this.parents.keys()].filter((id) => this.rootOf(id) === id)) this.ended(id);
  }

  private rootOf(id: string): string {
    const parent = this.parents.get(id);
    return parent === undefined ? id : this.rootOf(parent);
  }

  private judgeCall(
    type: "before-call" | "after-call",
    { sessionID, tool, id, input, failureOutput }: ToolUse,
    mute = true,
  ): Verdict {
    const fields = fieldsOf(input);
    const readFields = (): EventFields => {
      const call = toolCall(TOOLS, MCP_TOOLS, { name: tool, input: fields, cwd: this.directory });
      return call
        ? { type, call, callId: nameOf(id), background: fields.background === true, failureOutput, mute }
        : { type: "heartbeat", reads: readsIn(tool === "read" && type === "before-call", fields), mute };
    };
    return this.judge(sessionID, () => withPaths(readFields(), this.locate), this.locate(textOf(fields.workdir) ?? ""));
  }

  private judge(id: string, readFields: () => EventFields, workdir?: unknown): Verdict {
    if (!this.knows(id)) this.register(id, undefined);
    const top = this.rootOf(id);
    const verdict = judgeIn(hostRuntime(this.directory), (runtime) => ({
      client: "opencode",
      sessionId: top,
      agentId: top === id ? undefined : id,
      pid: process.pid,
      ...cwdOf(runtime, this.directory, workdir),
      canAsk: false,
      unattended: isPipeline(runtime.env),
      mute: true,
      cannotHold: true,
      ...readFields(),
    }));
    if (verdict.toPerson) this.tell(verdict.toPerson);
    return verdict;
  }
}

/** The parts of version 1's API that are used here. */
interface HostV1 {
  readonly directory: string;
  readonly client: { readonly tui: { showToast(toast: { body: Fields }): Promise<unknown> } };
}

type InputV1 = Fields & Pick<ToolUse, "sessionID" | "tool">;

async function server({ directory, client }: HostV1): Promise<Fields> {
  const toast = async (message: string): Promise<unknown> =>
    client.tui.showToast({ body: { message, variant: "warning" } });
  const conversations = new Conversations(directory, (text) => void toast(text).catch(() => undefined));
  const useOf = (given: InputV1, input: unknown): ToolUse => ({ ...given, id: given.callID, input });
  return {
    "chat.message": async ({ sessionID }: InputV1, { parts }: Fields) =>
      conversations.prompted(sessionID, together(...listOf(parts).map(({ text }) => textOf(text)))),
    "tool.execute.before": async (input: InputV1, { args }: Fields) => conversations.before(useOf(input, args)),
    "tool.execute.after": async (input: InputV1, result?: { output?: string; metadata?: Fields }) => {
      const use = { ...useOf(input, input.args), failureOutput: result?.metadata?.exit ? result.output : undefined };
      // The result of an MCP tool has no such text to add to.
      const notices = conversations.after(use, typeof result?.output !== "string");
      if (notices && result) result.output = together(result.output, notices);
    },
    "shell.env": async ({ sessionID, cwd }: Partial<InputV1>, { env }: { env: Record<string, string> }) => {
      Object.assign(env, portVariableAt(process.env, nameOf(cwd) ?? directory));
      if (sessionID) env.COTENANT_SESSION = conversations.sessionIdOf(sessionID);
    },
    event: async ({ event }: Fields) => {
      const { type, properties } = fieldsOf(event);
      const info = fieldsOf(fieldsOf(properties).info);
      const id = nameOf(fieldsOf(properties).sessionID ?? info.id) ?? "";
      if (type === "session.created" || type === "session.updated") conversations.register(id, info.parentID);
      if (type === "session.compacted") conversations.compacted(id);
      if (type === "session.idle") conversations.turnEnded(id);
      if (type === "session.deleted") conversations.ended(id);
    },
    dispose: async () => conversations.endAll(),
  };
}

/** The parts of version 2's API that are used here. */
interface HostV2 {
  readonly location: { readonly directory: string };
  readonly tool: {
    hook(name: string, handler: (use: ToolUse & { result?: Fields }) => Promise<void>): Promise<unknown>;
  };
  readonly session: {
    hook(name: string, handler: (input: { sessionID: string; prompt: Fields }) => Promise<void>): Promise<unknown>;
    get(query: { sessionID: string }): Promise<Fields>;
  };
  readonly event: { subscribe(): AsyncIterable<Fields> };
}

async function setup(host: HostV2): Promise<() => void> {
  // A server plugin has no way to the screen.
  const conversations = new Conversations(
    host.location.directory,
    () => undefined,
    (file) => withHome(file, process.env),
  );
  const lookUp = async (sessionID: string): Promise<void> => {
    if (conversations.knows(sessionID)) return;
    const info = await host.session.get({ sessionID }).catch((): Fields => ({}));
    conversations.register(sessionID, info.parentID);
  };
  await host.session.hook("prompt", async ({ sessionID, prompt }) => {
    await lookUp(sessionID);
    conversations.prompted(sessionID, textOf(fieldsOf(prompt).text));
  });
  await host.tool.hook("execute.before", async (use) => {
    await lookUp(use.sessionID);
    conversations.before(use);
  });
  await host.tool.hook("execute.after", async (use) => {
    const content = use.result?.content;
    const failureOutput = outputIfFailed(together(...listOf(content).map((part) => textOf(part.text))));
    const text = conversations.after({ ...use, failureOutput }, !Array.isArray(content));
    if (text) use.result = { ...use.result, content: [...listOf(content), { type: "text", text }] };
  });
  followEvents(host, conversations).catch(() => undefined);
  return () => conversations.endAll();
}

async function followEvents(host: HostV2, conversations: Conversations): Promise<void> {
  for await (const { type, data } of host.event.subscribe()) {
    const id = nameOf(fieldsOf(data).sessionID) ?? "";
    if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(String(type))) conversations.turnEnded(id);
    if (type === "session.deleted") conversations.ended(id);
  }
}

export default { id: "cotenant", server, setup };
