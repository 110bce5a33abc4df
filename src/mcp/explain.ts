// `explain`, for a command that stays in the repository. The command is only read, never run. Reading it starts git
// wherever it leads, and no other repository's filters have been made inert, so it is first followed on a leash.

import { RULES } from "../config/rule-table.ts";
import { explain } from "../features/explain/explain.ts";
import type { ShellCall } from "../predict/call.ts";
import { Setup } from "../predict/git/setup.ts";
import { verbFor } from "../predict/git/verbs/table.ts";
import { LineHost } from "../predict/host.ts";
import type { Launch } from "../predict/shell/host.ts";
import { followLine } from "../predict/shell/index.ts";
import type { Command, Outcome } from "../predict/shell/types.ts";
import { World } from "../predict/world/world.ts";
import type { Finding } from "../rules/finding.ts";
import { Refusal } from "../system/errors.ts";
import { type Status, Statuses } from "../system/git/status.ts";
import type { Tree } from "../system/git/trees.ts";
import { canonical } from "../system/paths.ts";
import type { Visitor } from "./visitor.ts";

export function explainConfined(visitor: Visitor, call: ShellCall): object {
  assertStaysInside(visitor, call);
  const { level, kind, findings } = explain(call, visitor.scope.runtime, visitor.caller?.id);
  return { level, kind, findings: findings.map(withoutEchoes) };
}

/** A command can spell its words with what it reads from any file, so only the rule and existing work are named. */
const withoutEchoes = ({ rule, level, evidence }: Finding): object => ({
  rule,
  level,
  would: rule === "policy" ? "break one of the config's own rules" : RULES[rule].fires,
  work: evidence.flatMap(({ what, owner }) =>
    owner ? [{ what, owner: owner === "unowned" ? owner : owner.description }] : [],
  ),
});

function assertStaysInside({ scope: { runtime }, isInside }: Visitor, { command, dialect }: ShellCall): void {
  let hasLeft = false;
  const refusal = new Refusal("this command may reach outside the repository", "Run `cotenant explain` in your shell.");
  const check = (...places: readonly (string | undefined)[]): void => {
    // Remembered, in case the reader of the line takes the error for something that it cannot know.
    hasLeft ||= places.some((place) => place !== undefined && !isInside(canonical(place)));
    if (hasLeft) throw refusal;
  };

  class LeashedStatuses extends Statuses {
    override of(tree: Tree): Status {
      check(tree.root, tree.gitDir);
      return super.of(tree);
    }
  }

  class LeashedHost extends LineHost {
    override run(next: Command, launch: Launch, heard: boolean): Outcome {
      if (next.program === "git") {
        const setup = new Setup(this.files, next);
        const [name, ...rest] = setup.read(next.args);
        // An alias may lead anywhere, and working out what it prints would run git there.
        hasLeft ||= heard && name !== undefined && !verbFor(name.text, rest);
        const site = setup.site();
        if (site !== "unknown") check(setup.cwd, site?.root, site?.commonDir);
      }
      check(next.cwd);
      return super.run(next, launch, heard);
    }
  }

  const world = new World(runtime, new LeashedStatuses(runtime));
  const host = new LeashedHost(world, runtime.cwd, false);
  world.runLine = (line, cwd, env) => host.followNested(line, cwd, env);
  check(followLine(command, dialect, { cwd: runtime.cwd }, host).cwd);
  for (const effect of world.effects)
    check("file" in effect ? effect.file : undefined, "within" in effect ? effect.within : undefined);
}
