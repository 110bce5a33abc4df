// The OpenCode plugin. Version 1 calls `server` and version 2 calls `setup`.

import type { Verdict } from "../../guard/verdict.ts";
import type { Call } from "../../predict/call.ts";
import {
  isPipeline,
  isStopped,
  patchCall,
  placeOf,
  refusalOf,
  replaceCall,
  systemShellCall,
  type Tools,
  together,
  writeCall,
} from "../adapter.ts";
import { entryFor, type Fields, fieldsOf, listOf, nameOf, required, requiredName, textOf } from "../payload.ts";
import { type EventFields, hostRuntime, judgeIn } from "./host.ts";

const fileIn = (input: Fields): string => requiredName(input, "filePath" in input ? "filePath" : "path");
const shell = (input: Fields): Call => systemShellCall(required(input, "command"));
const patch = (input: Fields): Call => patchCall(required(input, "patchText"));

const TOOLS: Tools = {
  bash: shell,
  shell,
  write: (input) => writeCall(fileIn(input), input.content),
  edit: (input) => replaceCall(fileIn(input), input.oldString, input.newString, input.replaceAll),
  apply_patch: patch,
  patch,
};

interface ToolUse {
  readonly sessionID: string;
  readonly tool: unknown;
  readonly id: unknown;
  readonly input: unknown;
}

/** The conversations of one OpenCode process in one folder. */
class Conversations {
  private readonly directory: string;
  private readonly tell: (text: string) => void;
  /** Each conversation that has been seen, with the one that it is a subagent of. */
  private readonly parents = new Map<string, string | undefined>();

  constructor(directory: string, tell: (text: string) => void) {
    this.directory = directory;
    this.tell = tell;
  }

  knows = (id: string): boolean => this.parents.has(id);

  meet(id: string, parent: unknown): void {
    this.parents.set(id, nameOf(parent));
  }

  /** The id that cotenant knows it by. */
  nameOf(id: string): string {
    const top = this.topOf(id);
    return top === id ? id : `${top}/${id}`;
  }

  /** Its notices wait for the next tool result: text added to the prompt would pass for the person's. */
  prompted(id: string, prompt: string | undefined): void {
    this.judge(id, () => ({ type: this.topOf(id) === id ? "prompt" : "subagent-start", prompt }));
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

  rested(id: string): void {
    if (this.knows(id)) this.judge(id, () => ({ type: this.topOf(id) === id ? "turn-end" : "subagent-stop" }));
  }

  ended(id: string): void {
    if (this.knows(id) && this.topOf(id) === id) this.judge(id, () => ({ type: "session-end" }));
    this.parents.delete(id);
  }

  endAll(): void {
    for (const id of [...this.parents.keys()].filter((id) => this.topOf(id) === id)) this.ended(id);
  }

  private topOf(id: string): string {
    const parent = this.parents.get(id);
    return parent === undefined ? id : this.topOf(parent);
  }

  private judgeCall(type: "before-call" | "after-call", { sessionID, tool, id, input }: ToolUse, mute = true): Verdict {
    const fields = fieldsOf(input);
    const readStep = (): EventFields => {
      const call = entryFor(TOOLS, tool)?.(fields);
      return call
        ? { type, call, callId: nameOf(id), background: fields.background === true, mute }
        : { type: "heartbeat", mute };
    };
    return this.judge(sessionID, readStep, fields.workdir);
  }

  private judge(id: string, readStep: () => EventFields, workdir?: unknown): Verdict {
    if (!this.knows(id)) this.meet(id, undefined);
    const top = this.topOf(id);
    const verdict = judgeIn(hostRuntime(this.directory), (runtime) => ({
      client: "opencode",
      sessionId: top,
      agentId: top === id ? undefined : id,
      pid: process.pid,
      ...placeOf(runtime, this.directory, workdir),
      canAsk: false,
      unattended: isPipeline(runtime.env),
      mute: true,
      cannotHold: true,
      ...readStep(),
    }));
    if (verdict.toPerson) this.tell(verdict.toPerson);
    return verdict;
  }
}

/** The parts of version 1's API that are used here. */
interface HostOne {
  readonly directory: string;
  readonly client: { readonly tui: { showToast(toast: { body: Fields }): Promise<unknown> } };
}

type InputOne = Fields & { readonly sessionID: string };

async function server({ directory, client }: HostOne): Promise<Fields> {
  const toast = async (message: string): Promise<unknown> =>
    client.tui.showToast({ body: { message, variant: "warning" } });
  const conversations = new Conversations(directory, (text) => void toast(text).catch(() => undefined));
  const useOf = ({ sessionID, tool, callID }: InputOne, input: unknown): ToolUse => ({
    sessionID,
    tool,
    id: callID,
    input,
  });
  return {
    "chat.message": async ({ sessionID }: InputOne, { parts }: Fields) =>
      conversations.prompted(sessionID, together(...listOf(parts).map(({ text }) => textOf(text)))),
    "tool.execute.before": async (input: InputOne, { args }: Fields) => conversations.before(useOf(input, args)),
    "tool.execute.after": async (input: InputOne, result?: { output?: string }) => {
      // The result of an MCP tool has no such text to add to.
      const news = conversations.after(useOf(input, input.args), typeof result?.output !== "string");
      if (news && result) result.output = together(result.output, news);
    },
    "shell.env": async ({ sessionID }: Partial<InputOne>, { env }: { env: Record<string, string> }) => {
      if (sessionID) env.COTENANT_SESSION = conversations.nameOf(sessionID);
    },
    event: async ({ event }: Fields) => {
      const { type, properties } = fieldsOf(event);
      const info = fieldsOf(fieldsOf(properties).info);
      const id = nameOf(fieldsOf(properties).sessionID ?? info.id) ?? "";
      if (type === "session.created" || type === "session.updated") conversations.meet(id, info.parentID);
      if (type === "session.idle") conversations.rested(id);
      if (type === "session.deleted") conversations.ended(id);
    },
    dispose: async () => conversations.endAll(),
  };
}

/** The parts of version 2's API that are used here. */
interface HostTwo {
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

async function setup(host: HostTwo): Promise<() => void> {
  // A server plugin has no way to the screen.
  const conversations = new Conversations(host.location.directory, () => undefined);
  const lookUp = async (sessionID: string): Promise<void> => {
    if (conversations.knows(sessionID)) return;
    const info = await host.session.get({ sessionID }).catch((): Fields => ({}));
    conversations.meet(sessionID, info.parentID);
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
    const text = conversations.after(use, !Array.isArray(content));
    if (text) use.result = { ...use.result, content: [...listOf(content), { type: "text", text }] };
  });
  followEvents(host, conversations).catch(() => undefined);
  return () => conversations.endAll();
}

async function followEvents(host: HostTwo, conversations: Conversations): Promise<void> {
  for await (const { type, data } of host.event.subscribe()) {
    const id = nameOf(fieldsOf(data).sessionID) ?? "";
    if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(String(type))) conversations.rested(id);
    if (type === "session.deleted") conversations.ended(id);
  }
}

export default { id: "cotenant", server, setup };
