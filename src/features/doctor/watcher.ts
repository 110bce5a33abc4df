import { Sessions } from "../../sessions/registry.ts";
import { repositoriesOf, type Scope } from "../../store/repository.ts";
import { type Check, note, ok, warning } from "../../system/check.ts";
import { counted, printable, shown } from "../../system/text.ts";
import { runningWatcher } from "../../watcher/presence.ts";

const UNSEEN = "so what you save between hooks is not kept";

export const checkWatcher = (scope: Scope): Check[] =>
  repositoriesOf(scope).flatMap((repo) => {
    const watcher = runningWatcher(repo)?.record;
    if (!repo.config.watch) return note("watcher", `the watcher is off by the config's "watch", ${UNSEEN}`);
    if (!watcher) {
      const isNeeded = new Sessions(repo).active().length > 0;
      return note(
        "watcher",
        isNeeded
          ? `the watcher is not running, ${UNSEEN}. The next hook starts it`
          : "the watcher starts with the next session",
      );
    }
    const {
      process: { pid },
      folders = 0,
      unwatched = [],
    } = watcher;
    if (unwatched.length === 0) return ok("watcher", `the watcher (pid ${pid}) watches ${counted(folders, "folder")}`);
    return unwatched.map(({ root, why }) =>
      warning(
        "watcher",
        `not all of ${shown(root)} is watched, ${UNSEEN}: ${printable(why)}`,
        `Once the cause is gone, end process ${pid}. The next hook starts another.`,
      ),
    );
  });
