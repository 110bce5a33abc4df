import fs from "node:fs";
import { applyPlan } from "../../clients/registration/apply.ts";
import { launcherFile } from "../../clients/registration/places.ts";
import { planInstall } from "../../clients/registration/plan.ts";
import type { Client } from "../../config/clients.ts";
import { UserError } from "../../system/errors.ts";
import { shown } from "../../system/text.ts";
import type { Site } from "./check.ts";
import type { Installation } from "./installations.ts";

/** The fix for a registration that is wrong, and its repair. A project's files are the team's, and are not changed unasked. */
export function reinstall(site: Site, client: Client, { scope, packageRoot }: Installation): [string, (() => void)?] {
  if (packageRoot) return ["Install the package again through the client, or use `cotenant install` in its place."];
  if (scope === "project") return [`Run \`cotenant install ${client.id} --project\`.`];
  return [`Run \`cotenant install ${client.id}\`.`, () => installAgain(site, client)];
}

function installAgain({ runtime: { env }, source }: Site, client: Client): void {
  const plan = planInstall({ ...source, clients: [client], env });
  const [obstacle] = plan.problems;
  if (obstacle) throw new UserError(`${shown(obstacle.file)}: ${obstacle.message}`);
  applyPlan(plan, env);
  fs.chmodSync(launcherFile(env), 0o755);
}
