import { type Check, ok, problem, warning } from "../../../system/check.ts";
import { groupBy } from "../../../system/collections.ts";
import type { Tree } from "../../../system/git/trees.ts";
import { homeFolder } from "../../../system/paths.ts";
import type { Runtime } from "../../../system/runtime.ts";
import { counted, listed, quoted, shown } from "../../../system/text.ts";
import { claudeSettings, isTrustedByClaude, permissionsOf } from "../settings.ts";
import { deadRules } from "./dead.ts";

export function checkPermissions({ env, cwd }: Runtime, tree?: Tree): Check[] {
  const trusted = tree !== undefined && isTrustedByClaude(env, tree);
  const permissions = permissionsOf(claudeSettings(env, tree), { trusted });
  const dead = deadRules(permissions, { cwd: tree?.root ?? cwd, home: homeFolder(env) });
  const alike = groupBy(dead, ({ rule, why, fix }) => `${rule.layer.file} ${rule.list} ${why} ${fix}`);
  const checks = [...alike.values()].map((same) => {
    const [{ rule, why, fix, letsThrough }] = same;
    const texts = listed(same.map((each) => quoted(each.rule.text, 200)));
    const subject = `${rule.list} ${same.length > 1 ? "rules" : "rule"} ${texts} in ${shown(rule.layer.file)}`;
    return (letsThrough ? problem : warning)("permissions", `${subject} can never fire: ${why}`, fix);
  });
  if (checks.length === 0 && permissions.rules.length > 0)
    checks.push(ok("permissions", `${counted(permissions.rules.length, "permission rule")}, and none is shadowed`));
  return checks;
}
