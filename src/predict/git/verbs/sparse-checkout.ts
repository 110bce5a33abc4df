import { ignoredWorkIn } from "../../../ownership/ignored-work.ts";
import { isUnder } from "../../../system/paths.ts";
import { pathspecOf } from "../pathspec.ts";
import type { Verb } from "../run.ts";

/** Dirty files stay. Outside the new cones, git takes away staged files and deletes ignored ones. */
export const sparseCheckout: Verb = {
  options: "cone sparse-index skip-checks stdin f,force n,dry-run v,verbose",
  reach: ["tracked"],
  readOnly: (args) => /^(list|check-rules)$/.test(args.operands[0]?.text ?? "list") || args.has("dry-run"),
  run(git) {
    const { args, checkout, world } = git;
    const [action, ...words] = args.operands;
    git.use.changesCheckout = true;
    if (action?.text === "clean") git.unresolved("which files lie outside the sparse checkout", ["untracked"]);
    if (action?.text === "set" || action?.text === "init") {
      const cones = pathspecOf(git, words).included.map(({ base }) => base);
      const isOutside = (file: string): boolean => {
        const folder = file.slice(0, Math.max(0, file.lastIndexOf("/")));
        const isNear = folder === "" || cones.some((cone) => isUnder(cone, folder));
        return !cones.some((cone) => isUnder(file, cone)) && (args.flag("cone") === false || !isNear);
      };
      const leaving = checkout.staged().filter((file) => isOutside(file) && !checkout.isModified(file));
      world.log.hide(
        leaving.flatMap((file) => checkout.file(file).work),
        "move",
      );
      for (const file of ignoredWorkIn(checkout.tree, checkout.status).files.filter(isOutside))
        world.remove(checkout.pathOf(file), false);
    }
    world.noteWrite(checkout.root, { how: "edit", folder: true });
    git.opaque();
  },
};
