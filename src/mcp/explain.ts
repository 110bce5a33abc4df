// `explain`, for a command that stays in the repository. The command is only read, never run. But reading it starts git
// in each repository that it names, and only this repository's filters are switched off. So a first pass follows the
// command and stops as soon as it leaves the repository.

import { RULES } from "../config/rule-table.ts";
import { explain } from "../features/explain/explain.ts";
import type { ShellCall } from "../predict/call.ts";
import { Setup } from "../predict/git/setup.ts";
import { verbFor } from "../predict/git/verbs/table.ts";
import { LineHost } from "../predict/host.ts";
import type { Launch } from "../predict/shell/host.ts";
import { followLine } from "../predict/shell/index.ts";
import type { Outcome, ShellCommand } from "../predict/shell/types.ts";
import { World } from "../predict/world/world.ts";
import type { Finding } from "../rules/finding.ts";
import { Refusal } from "../system/errors.ts";
import type { Status } from "../system/git/status.ts";
import { Statuses } from "../system/git/statuses.ts";
import type { Tree } from "../system/git/trees.ts";
import { canonical } from "../system/paths.ts";
import type { ToolContext } from "./tool-context.ts";

export function explainConfined(context: ToolContext, call: ShellCall): object {
  assertStaysInside(context, call);
  const { level, kind, findings } = explain(call, context.scope.runtime, context.caller?.id);
  return { level, kind, findings: findings.map(withoutCommandText) };
}

/** A command can spell its words with what it reads from any file, so only the rule and existing work are named. */
const withoutCommandText = ({ rule, level, evidence }: Finding): object => ({
  rule,
  level,
  would: rule === "policy" ? "break one of the config's own rules" : RULES[rule].fires,
  work: evidence.flatMap(({ what, owner }) =>
    owner ? [{ what, owner: owner === "unowned" ? owner : owner.description }] : [],
  ),
});

function assertStaysInside({ scope: { runtime }, isInside }: ToolContext, { command, dialect }: ShellCall): void {
  let hasLeft = false;
  const refusal = new Refusal("this command may reach outside the repository", "Run `cotenant explain` in your shell.");
  const check = (...files: readonly (string | undefined)[]): void => {
    // The interpreter may catch the error and go on, so the flag makes each later check throw too.
    hasLeft ||= files.some((file) => file !== undefined && !isInside(canonical(file)));
    if (hasLeft) throw refusal;
  };

  class ConfinedStatuses extends Statuses {
    override of(tree: Tree): Status {
      check(tree.root, tree.gitDir);
      return super.of(tree);
    }
  }

  class ConfinedHost extends LineHost {
    override run(next: ShellCommand, launch: Launch, isRead: boolean): Outcome {
      if (next.program === "git") {
        const setup = new Setup(this.files, next);
        const [name, ...rest] = setup.read(next.args);
        // An alias may lead anywhere, and working out what it prints would run git there.
        hasLeft ||= isRead && name !== undefined && !verbFor(name.text, rest);
        const location = setup.locate();
        if (location !== "unknown") check(setup.cwd, location?.root, location?.commonDir);
      }
      check(next.cwd);
      return super.run(next, launch, isRead);
    }
  }

  const world = new World(runtime, new ConfinedStatuses(runtime));
  const host = new ConfinedHost(world, runtime.cwd, false);
  check(followLine(command, dialect, { cwd: runtime.cwd, isTyped: true }, host).cwd);
  for (const effect of world.log.effects)
    check("file" in effect ? effect.file : undefined, "within" in effect ? effect.within : undefined);
}
