// Warns of a call that names a port which another tree serves.
import type { Call } from "../predict/call.ts";
import type { Step } from "../predict/effect.ts";
import { levelOf } from "../rules/judge.ts";
import type { DraftFinding } from "../rules/rule.ts";
import type { Scope } from "../store/repository.ts";
import { unique } from "../system/collections.ts";
import { treeAt, treesOf } from "../system/git/trees.ts";
import { processTable } from "../system/platform/processes/table.ts";
import { shown } from "../system/text.ts";
import type { RepoContext, RepoContexts } from "./repo-context.ts";

const LOCAL_PORT = /(?:(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):|--port[ =]|\bPORT=)(\d{2,5})\b/g;

export function judgePorts(
  call: Call,
  steps: readonly Step[],
  { here, runtime }: RepoContexts,
  cwd: string,
): (DraftFinding & { context: RepoContext<Scope> })[] {
  const text = call.kind === "shell" ? call.command : call.kind === "tool" ? (call.args?.join(" ") ?? "") : "";
  const ports = [...text.matchAll(LOCAL_PORT)].map(([, port]) => Number(port));
  const step = steps.find(({ command }) => command?.source.includes(String(ports[0]))) ?? steps[0];
  const tree = ports.length > 0 ? treeAt(cwd, runtime.env) : undefined;
  const level = here ? levelOf(here.scope.config, "other-tree-port") : "off";
  if (!here || !tree || !step || level === "off" || treesOf(tree.commonDir).length < 2) return [];
  const table = processTable();
  const served = table.sockets().flatMap(({ pid, port, remotePort }) => {
    const folder = !remotePort && ports.includes(port) ? table.folderOf(pid) : undefined;
    const other = folder === undefined ? undefined : treeAt(folder, runtime.env);
    return other?.commonDir === tree.commonDir && other.root !== tree.root
      ? `port ${port}, from ${shown(other.root)}`
      : [];
  });
  if (served.length === 0) return [];
  const items = unique(served).map((what) => ({ what }));
  const harm = "another tree serves that port, so it would not reach this tree's code";
  return [
    {
      rule: "other-tree-port",
      level,
      step,
      items,
      harm,
      hint: "`cotenant port` gives this tree's own.",
      context: here,
    },
  ];
}
