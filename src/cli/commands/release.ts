import type { ReleaseOptions } from "../../coordination/claiming.ts";
import { claimAsJson, describeClaim, release } from "../../coordination/claims.ts";
import { quoted } from "../../system/text.ts";
import { CliCommand, type Flags } from "../command.ts";
import { enrolled, inScope } from "../context.ts";
import { print, printJson, remark } from "../output.ts";

type Options = Flags & ReleaseOptions;

export const releaseCommand = new CliCommand("release")
  .summary("give up a claim")
  .description(
    "Gives up a claim of yours, with its lease if it has one. If it is somebody else's, names the holder and exits 1.",
  )
  .argument("<name>", "the name that was claimed")
  .option("--remote", "look for it on the git remote too")
  .option("--force", "release it even if it is somebody else's; the holder is told")
  .flags("json", "as")
  .examples("cotenant release db-schema")
  .action((name: string, options: Options) => {
    const { scope, sessions, caller } = enrolled(inScope(options));
    const { released, claim } = release(sessions, caller, name, options);
    if (claim && !released) process.exitCode = 1;
    if (options.json) printJson({ released, claim: claim ? claimAsJson(claim) : null });
    else if (!claim) print(`Nobody holds ${quoted(name)}.`);
    else if (released) print(`Released ${quoted(claim.name)}.`);
    else
      remark(`${describeClaim(claim, scope.runtime.now())}.\nIt is not yours. If its holder has agreed, add --force.`);
  });
