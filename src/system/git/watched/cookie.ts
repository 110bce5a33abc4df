// Asks the watcher what has changed. The question is the name of a new file, the cookie. Linux queues a process's events
// in order, so when the watcher hears of the cookie it has heard of every earlier change. It writes its answer into it.
import fs from "node:fs";
import path from "node:path";
import { orUndefined } from "../../errors.ts";
import { freshId, shortHash } from "../../hash.ts";
import { lstat } from "../../paths.ts";
import { removeIfThere } from "../../state/files.ts";
import { pause } from "../../time.ts";
import { IN_WATCHER_FOLDER } from "../../watcher-folder.ts";

export interface Changes {
  /** Stands for this moment in the next question. */
  readonly token: string;
  /** The files and folders that may have changed since the token that was given. Absent if that is not known. */
  readonly names?: readonly string[];
  /** The outermost folders from which no events come. */
  readonly unwatched: readonly string[];
}

/** A folder that was made anew has the old one's path, and none of its watches. */
export const treeKey = (root: string): string => shortHash(`${root} ${lstat(root)?.ino}`);

const FIRST_PAUSE = 0.05;

/** Undefined if the watcher is not sure, or does not answer within `patience` milliseconds. */
export function askWatcher(folder: string, root: string, token: string, patience: number): Changes | undefined {
  const cookie = path.join(folder, IN_WATCHER_FOLDER.cookies, [treeKey(root), token, freshId()].join("."));
  const answer = orUndefined(() => {
    fs.closeSync(fs.openSync(cookie, "wx", 0o600));
    for (let waited = 0, step = FIRST_PAUSE; waited < patience; waited += step, step = Math.min(step * 1.5, 2)) {
      pause(step);
      const text = fs.readFileSync(cookie, "utf8");
      if (text.endsWith("\n")) return JSON.parse(text) as Changes | null;
    }
    return undefined;
  });
  orUndefined(() => removeIfThere(cookie));
  return answer ?? undefined;
}

/** For the watcher, at each event in its folder of cookies. */
export function answerCookie(cookie: string, changesOf: (key: string, token: string) => Changes | undefined): void {
  if (lstat(cookie)?.size !== 0) return;
  const [key = "", token = ""] = path.basename(cookie).split(".");
  // The asker may have given up and removed it.
  orUndefined(() => fs.writeFileSync(cookie, `${JSON.stringify(changesOf(key, token) ?? null)}\n`, { flag: "r+" }));
}
