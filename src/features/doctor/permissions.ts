import { groupBy } from "../../system/collections.ts";
import { homeFolder } from "../../system/paths.ts";
import { counted, listed, quoted, shown } from "../../system/text.ts";
import { deadRules } from "../permissions/dead.ts";
import { claudeSettings, isTrustedByClaude, permissionsOf } from "../permissions/settings.ts";
import { type Check, ok, problem, type Site, warning } from "./check.ts";

export function checkPermissions({ runtime: { env, cwd }, tree }: Site): Check[] {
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
  return checks.map((check) => ({ ...check, client: "claude-code" }));
}
