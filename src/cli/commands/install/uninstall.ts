import { CLIENTS } from "../../../clients/catalog.ts";
import { planUninstall } from "../../../clients/registration/plan.ts";
import { listed, shown } from "../../../system/text.ts";
import { CliCommand } from "../../command.ts";
import { carryOut, type InstallOptions, requestFor, withOptions } from "./plan.ts";

export const uninstallCommand = withOptions(new CliCommand("uninstall"))
  .summary("take the registration out again")
  .description("Takes cotenant out of the clients named, or of all. Snapshots stay in each repository's .git/cotenant.")
  .examples("cotenant uninstall", "cotenant uninstall codex --project")
  .action(async (names: string[], options: InstallOptions) => {
    const request = requestFor(names, options, () => CLIENTS);
    const plan = planUninstall(request);
    const rest = Object.keys(plan.registered).map(shown);
    await carryOut(plan, request, options, {
      done: "Uninstalled. Restart running sessions.",
      nothingToDo: `Nothing is registered ${request.treeRoot ? "in this project" : "for this user"}.`,
      notes: rest.length > 0 ? [`Still registered in ${listed(rest)}.`] : [],
    });
  });
