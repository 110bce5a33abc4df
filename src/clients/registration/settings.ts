// Puts cotenant's hooks into the text of a client's settings, and takes them out again.

import type { HookFormat } from "../../config/clients.ts";
import { unique } from "../../system/collections.ts";
import { type Fields, fieldsOf, listOf, textOf } from "../payload.ts";
import { entryOf, type Hook, isOurCommand } from "./hooks.ts";
import {
  appended,
  JsonMistake,
  type JsonPath,
  lineEndOf,
  type Node,
  nodeAt,
  parsed,
  removed,
  replaced,
  sourceOf,
  valueIn,
} from "./json-text.ts";

/**
 * What `uninstall` cannot tell from the text: which of the places that `install` fills were there before it, by their
 * JSON path. An empty one has its text. It holds none of the user's settings.
 */
export type Former = Readonly<Record<string, string>>;

export interface FoundHook extends Hook {
  readonly route: JsonPath;
}

const FILE = "file";

export function hooksIn(text: string, format: HookFormat): FoundHook[] {
  const isOurs = (handler: Fields): boolean =>
    [format.commandKey, format.windowsKey ?? ""].some((key) => isOurCommand(textOf(handler[key]) ?? ""));
  return Object.entries(eventsIn(text)).flatMap(([event, entries]) =>
    listOf(entries).flatMap(({ matcher, ...entry }, index) => {
      const route = ["hooks", event, index];
      const handlers = format.grouped
        ? listOf(entry.hooks).map((handler, place) => ({ handler, route: [...route, "hooks", place] }))
        : [{ handler: entry, route }];
      return handlers
        .filter(({ handler }) => isOurs(handler))
        .map((found) => ({ event, matcher: textOf(matcher), ...found }));
    }),
  );
}

/** `text` is undefined for a file that is not there. */
export function formerOf(text: string | undefined): Former {
  if (text === undefined) return {};
  const routes = [[], ["version"], ["hooks"], ...Object.keys(eventsIn(text)).map((event) => ["hooks", event])];
  const places = routes.flatMap((route) => {
    const node = nodeAt(text, route);
    return node ? [[keyOf(route), node.children?.length === 0 ? sourceOf(text, node) : ""]] : [];
  });
  return { [FILE]: "", ...Object.fromEntries(places) };
}

/** An event that is right already is left alone, so a second install changes nothing. */
export function withHooks(original: string, format: HookFormat, wanted: readonly Hook[], former: Former): string {
  let text = parsed(original) ? original : original + blankRoot(original);
  if (!format.grouped && !nodeAt(text, ["version"]))
    text = appended(text, containerAt(text, [], "object"), 1, "version");
  const found = hooksIn(text, format);
  for (const event of unique([...wanted, ...found].map((hook) => hook.event))) {
    const [have, want] = [found, wanted].map((hooks) =>
      hooks.filter((hook) => hook.event === event).map((hook) => entryOf(hook, format)),
    );
    if (JSON.stringify(have) === JSON.stringify(want)) continue;
    text = withoutEvent(text, format, event, former);
    for (const entry of want ?? []) text = withEntry(text, event, entry);
  }
  return text;
}

/** Undefined if nothing is left of a file that `install` made. */
export function withoutHooks(original: string, format: HookFormat, former: Former | undefined): string | undefined {
  const known = former ?? {};
  let text = original;
  for (const event of unique(hooksIn(text, format).map((hook) => hook.event)))
    text = withoutEvent(text, format, event, known);
  if (text === original) return text;
  text = tidied(text, ["hooks"], known);
  const version = format.grouped || keyOf(["version"]) in known ? undefined : nodeAt(text, ["version"]);
  if (version && (FILE in known || parsed(text)?.children?.length === 1)) text = removed(text, version);
  return withoutEmptyRoot(text, known);
}

/** A `{}` that `install` wrote goes, and so does a file that it made and that holds nothing else. */
function withoutEmptyRoot(text: string, known: Former): string | undefined {
  const root = parsed(text);
  if (!root || !/^\{\s*\}$/.test(sourceOf(text, root)) || keyOf([]) in known) return tidied(text, [], known);
  const rest =
    text.slice(0, root.offset).replace(/(\r\n?|\n)$/, "") +
    text.slice(root.offset + root.length).replace(/^(\r\n?|\n)/, "");
  if (FILE in known) return rest;
  return rest.trim() === "" ? undefined : text;
}

const keyOf = (route: JsonPath): string => `/${route.join("/")}`;

const eventsIn = (text: string): Fields => fieldsOf(valueIn(nodeAt(text, ["hooks"])));

/** For a file that is empty, or holds only comments. */
const blankRoot = (text: string): string => `${text === "" ? "" : lineEndOf(text)}{}${lineEndOf(text)}`;

function containerAt(text: string, route: JsonPath, type: "object" | "array"): Node {
  const node = nodeAt(text, route);
  if (node?.type === type) return node;
  const name = route.length > 0 ? `"${route.join(".")}"` : "the file";
  throw new JsonMistake(`${name} should be a JSON ${type}`, text, node?.offset ?? 0);
}

function withEntry(text: string, event: string, entry: Fields): string {
  if (!nodeAt(text, ["hooks"])) return appended(text, containerAt(text, [], "object"), { [event]: [entry] }, "hooks");
  if (!nodeAt(text, ["hooks", event])) return appended(text, containerAt(text, ["hooks"], "object"), [entry], event);
  return appended(text, containerAt(text, ["hooks", event], "array"), entry);
}

/** A group goes with our handler unless the user has put one of their own beside it. */
function withoutEvent(text: string, format: HookFormat, event: string, former: Former): string {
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
  return tidied(rest, ["hooks", event], former);
}

/** A container that is now empty goes if `install` made it, and otherwise gets its old spelling back. */
function tidied(text: string, route: JsonPath, former: Former): string {
  const node = nodeAt(text, route);
  if (node?.children?.length !== 0) return text;
  const [now, before] = [sourceOf(text, node), former[keyOf(route)]];
  const squeezed = (source: string): string => source.replace(/\s/g, "");
  if (before === undefined) return node.parent && squeezed(now).length === 2 ? removed(text, node) : text;
  return squeezed(before) === squeezed(now) ? replaced(text, node, before) : text;
}
