import path from "node:path";
import { GRANT_LASTS, grantEdit } from "../../guard/overrides.ts";
import { scopeAt } from "../../store/repository.ts";
import { UserError } from "../../system/errors.ts";
import { canonical, lstat } from "../../system/paths.ts";
import { shown } from "../../system/text.ts";
import { duration } from "../../system/time.ts";
import { CliCommand, type Flags } from "../command.ts";
import { inScope } from "../context.ts";
import { print } from "../output.ts";

export const allowCommand = new CliCommand("allow")
  .summary("let one refused edit through")
  .description(
    "Lets the next edit of a file through, whatever the rules say. The file is saved first, the edit is logged, and the owner is told. Run by a session it holds for that session; run by you, for any.",
  )
  .argument("<path...>", "the file")
  .flags("as")
  .examples("cotenant allow src/auth.ts")
  .action((names: string[], options: Flags) => {
    const { scope, caller } = inScope(options);
    const files = names.map((name) => canonical(path.resolve(scope.runtime.cwd, name)));
    const folder = files.find((file) => lstat(file)?.isDirectory());
    if (folder) throw new UserError(`${shown(folder)} is a folder`, "Name the file that is to be edited.");
    for (const file of files) {
      grantEdit(scopeAt(scope.runtime, file) ?? scope, file, caller?.id);
      print(
        `One edit of ${shown(path.relative(scope.runtime.cwd, file))} may go through in the next ${duration(GRANT_LASTS)}.`,
      );
    }
  });
