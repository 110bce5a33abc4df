import { trustSettings } from "../../config/load.ts";
import { Trust } from "../../config/trust.ts";
import { untrustedHooks } from "../../features/doctor/registrations.ts";
import type { Scope } from "../../store/repository.ts";
import { groupBy } from "../../system/collections.ts";
import { currentTree } from "../../system/git/trees.ts";
import { counted, printable, shown } from "../../system/text.ts";
import { CliCommand, type Flags } from "../command.ts";
import { confirm, hasTerminal } from "../confirm.ts";
import { type Context, enrolled, inScope } from "../context.ts";
import { paint, print, table } from "../output.ts";

export const trustCommand = new CliCommand("trust")
  .summary("let this repository's config run commands and speak to agents")
  .description(
    "Shows the settings of this repository's config that run a command, set a variable, name a path outside it or put text before a model, and any project hook that `install` did not write, and asks whether they may count. A setting that changes needs trust again.",
  )
  .flags("yes")
  .option("--revoke", "take back the trust given to this config")
  .examples("cotenant trust", "cotenant trust --revoke")
  .action((options: Flags & { readonly revoke?: boolean }) =>
    options.revoke ? revoke(inScope().scope) : grant(enrolled(inScope()), options),
  );

async function grant({ scope, caller }: Context<Scope>, options: Flags): Promise<void> {
  const untrusted = [...scope.loaded.untrusted, ...untrustedHooks(scope.runtime, currentTree(scope.runtime)?.root)];
  if (untrusted.length === 0) return print("Nothing in this config waits for trust.");
  for (const [file, settings] of groupBy(untrusted, ({ file }) => file)) {
    // Values are shown whole: the end of a long command matters as much as its start.
    const rows = settings.map(({ key, value }) => [shown(key), printable(JSON.stringify(value), Infinity)]);
    print(`${paint("bold", shown(file))} asks for:\n${table(rows, "  ")}`);
  }
  // A script of the person's is trusted without a question. An agent must add --yes, which the rule `tamper` sees.
  if (hasTerminal() || caller) await confirm("Trust these settings?", options);
  trustSettings(scope.runtime, untrusted);
  print(`Trusted ${counted(untrusted.length, "setting")}.`);
}

function revoke({ runtime, loaded }: Scope): void {
  const root = currentTree(runtime)?.root;
  const files = [...loaded.files, ...(root === undefined ? [] : runtime.clients.registrationFiles(runtime.env, root))];
  const revoked = files.filter((file) => new Trust(runtime, file).revoke());
  for (const file of revoked) print(`${shown(file)} is no longer trusted.`);
  if (revoked.length === 0) print("Nothing in this config was trusted.");
}
