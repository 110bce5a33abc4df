// Hooks in a JSON file, as `{"hooks": {EVENT: [entry, …]}}`. Puts cotenant's into the text, and takes them out again.
// The `PriorState` has the JSON path of each container that was there before `install`, with its text if it was empty.
import {
  appended,
  containerAt,
  type JsonPath,
  nodeAt,
  parsed,
  removed,
  replaced,
  sourceOf,
  valueIn,
  withRoot,
  withValue,
} from "../../config/json-edits.ts";
import { jsonc } from "../../config/jsonc.ts";
import { unique } from "../../system/collections.ts";
import { orUndefined } from "../../system/errors.ts";
import { type Fields, fieldsOf, listOf, textOf } from "../payload.ts";
import { isOurCommand } from "./hooks.ts";
import type { Hook, HookFormat, PriorState, RegistrationEditor } from "./setup.ts";

export interface FoundHook extends Hook {
  readonly route: JsonPath;
}

/** Claude Code's form, which most clients have copied. */
export const GROUPED: HookFormat = { grouped: true, commandKey: "command", timeoutKey: "timeout", timeoutScale: 1 };

/** The key that says that the file itself was there. */
const FILE = "file";

export const jsonHooks = (format: HookFormat): RegistrationEditor => ({
  find: (text) => {
    const hooks = hooksIn(text, format);
    return hooks.length > 0 ? hooks : undefined;
  },
  add: (text, { hooks }, earlier = {}) => {
    const prior = hooksIn(text ?? "", format).length > 0 ? earlier : priorStateOf(text);
    return { text: withHooks(text ?? "", format, hooks, prior), prior };
  },
  // Settings that never mention cotenant are left alone, even if they do not parse.
  remove: (text, prior) => (text.includes("cotenant") ? withoutHooks(text, format, prior) : text),
  whySkipped: (bytes) => whyClientSkips(bytes, format),
});

export function whyClientSkips(bytes: Buffer, { tolerates }: HookFormat): string | undefined {
  const text = bytes.toString();
  if (text.includes("\0")) return "it is not saved as UTF-8";
  if (text.startsWith("\uFEFF") && tolerates !== "byte order mark") return "it starts with a byte order mark";
  const json = text.replace(/^\uFEFF/, "");
  const plain = jsonc().stripComments(json);
  if (plain !== json && tolerates !== "comments") return "it holds comments";
  return orUndefined(() => JSON.parse(plain)) === undefined
    ? "it is not plain JSON, as with a comma after the last item"
    : undefined;
}

export function hooksIn(text: string, format: HookFormat, isWanted = isOurCommand): FoundHook[] {
  const isOurs = (handler: Fields): boolean =>
    [format.commandKey, format.windowsKey ?? ""].some((key) => isWanted(textOf(handler[key]) ?? ""));
  return Object.entries(eventsIn(text)).flatMap(([event, entries]) =>
    listOf(entries).flatMap(({ matcher, ...entry }, index) => {
      const route = ["hooks", event, index];
      const handlers = format.grouped
        ? listOf(entry.hooks).map((handler, at) => ({ handler, route: [...route, "hooks", at] }))
        : [{ handler: entry, route }];
      return handlers
        .filter(({ handler }) => isOurs(handler))
        .map((found) => ({ event, matcher: textOf(matcher), ...found }));
    }),
  );
}

/** `text` is undefined for a file that is not there. */
export function priorStateOf(text: string | undefined): PriorState {
  if (text === undefined) return {};
  const routes = [[], ["version"], ["hooks"], ...Object.keys(eventsIn(text)).map((event) => ["hooks", event])];
  const containers = routes.flatMap((route) => {
    const node = nodeAt(text, route);
    return node ? [[keyOf(route), node.children?.length === 0 ? sourceOf(text, node) : ""]] : [];
  });
  return { [FILE]: "", ...Object.fromEntries(containers) };
}

/** An event that is right already is left alone, so a second install changes nothing. */
export function withHooks(original: string, format: HookFormat, wanted: readonly Hook[], prior: PriorState): string {
  let text = withRoot(original);
  if (!format.grouped && !nodeAt(text, ["version"])) text = withValue(text, ["version"], 1);
  const found = hooksIn(text, format);
  for (const event of unique([...wanted, ...found].map((hook) => hook.event))) {
    const [have, want] = [found, wanted].map((hooks) =>
      hooks.filter((hook) => hook.event === event).map((hook) => entryOf(hook, format)),
    );
    if (JSON.stringify(have) === JSON.stringify(want)) continue;
    text = withoutEvent(text, format, event, prior);
    for (const entry of want ?? []) text = withEntry(text, event, entry);
  }
  return text;
}

/** Undefined if nothing is left of a file that `install` made. */
export function withoutHooks(original: string, format: HookFormat, prior: PriorState = {}): string | undefined {
  let text = original;
  for (const event of unique(hooksIn(text, format).map((hook) => hook.event)))
    text = withoutEvent(text, format, event, prior);
  if (text === original) return text;
  text = tidied(text, ["hooks"], prior);
  const version = format.grouped || keyOf(["version"]) in prior ? undefined : nodeAt(text, ["version"]);
  if (version && (FILE in prior || parsed(text)?.children?.length === 1)) text = removed(text, version);
  return withoutEmptyRoot(text, prior);
}

/** Removes a `{}` that `install` wrote. Undefined if `install` made the file and nothing else is in it. */
function withoutEmptyRoot(text: string, prior: PriorState): string | undefined {
  const root = parsed(text);
  if (!root || !/^\{\s*\}$/.test(sourceOf(text, root)) || keyOf([]) in prior) return tidied(text, [], prior);
  const rest =
    text.slice(0, root.offset).replace(/(\r\n?|\n)$/, "") +
    text.slice(root.offset + root.length).replace(/^(\r\n?|\n)/, "");
  if (FILE in prior) return rest;
  return rest.trim() === "" ? undefined : text;
}

/** One item of an event's list. */
const entryOf = ({ matcher, handler }: Hook, { grouped }: HookFormat): Fields =>
  grouped ? { matcher, hooks: [handler] } : { matcher, ...handler };

export const keyOf = (route: JsonPath): string => `/${route.join("/")}`;

const eventsIn = (text: string): Fields => fieldsOf(valueIn(nodeAt(text, ["hooks"])));

const withEntry = (text: string, event: string, entry: Fields): string =>
  nodeAt(text, ["hooks", event])
    ? appended(text, containerAt(text, ["hooks", event], "array"), entry)
    : withValue(text, ["hooks", event], [entry]);

/** Removes cotenant's handlers, each with its group unless the user has added a handler to that group. */
function withoutEvent(text: string, format: HookFormat, event: string, prior: PriorState): string {
  const routes = hooksIn(text, format)
    .filter((hook) => hook.event === event)
    .map(({ route }) => route);
  if (routes.length === 0) return text;
  const rest = routes.reduceRight((current, route) => {
    const handler = nodeAt(current, route);
    const node =
      format.grouped && handler?.parent?.children?.length === 1 ? nodeAt(current, route.slice(0, 3)) : handler;
    return node ? removed(current, node) : current;
  }, text);
  return tidied(rest, ["hooks", event], prior);
}

/** Removes an empty container that `install` made. One that was there before gets its old text back. */
export function tidied(text: string, route: JsonPath, prior: PriorState): string {
  const node = nodeAt(text, route);
  if (node?.children?.length !== 0) return text;
  const [now, before] = [sourceOf(text, node), prior[keyOf(route)]];
  const squeezed = (source: string): string => source.replace(/\s/g, "");
  if (before === undefined) return node.parent && squeezed(now).length === 2 ? removed(text, node) : text;
  return squeezed(before) === squeezed(now) ? replaced(text, node, before) : text;
}
