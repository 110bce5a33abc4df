import { onTestFinished } from "vitest";
import { until } from "../../harness/sandbox.mjs";
import { CLI, LINES } from "../support/sandbox.ts";
import { Scene } from "../support/scene.ts";

/** A scene whose hooks start the real watcher. */
class WatchedScene extends Scene {
  runtime(cwd, env) {
    return { ...super.runtime(cwd, env), self: [process.execPath, this.cli] };
  }

  /** Waits until the watcher has all of these trees. */
  ready(...roots) {
    const hasAll = (watcher) => roots.every((root) => watcher?.trees.includes(this.path(root))) && watcher;
    return until(() => hasAll(this.readyWatcher()));
  }

  /** Waits until a timeline names the file's present content. No hook runs meanwhile. */
  async kept(file) {
    const blob = this.sh(`git hash-object --no-filters ${file}`);
    await until(() => this.run(`grep -rqs ${blob} .git --include='*.jsonl'`).status === 0);
  }

  async saves(file, content) {
    this.write(file, content);
    await this.kept(file);
  }

  /** Whether `restore` brings back a version with this text. */
  restores(file, text) {
    this.sh(`cotenant restore --yes -- ${file}`);
    return this.read(file).includes(text);
  }
}

export function watchedScene(files = { "a.txt": LINES, "b.txt": LINES }) {
  const box = new WatchedScene({ cli: CLI });
  onTestFinished(() => box.remove());
  return box.init(files).configure({ watchUpstream: false });
}

/** With one session, and the watcher at work. */
export async function watching(files) {
  const box = watchedScene(files);
  const ana = box.start("ana");
  return { box, ana, watcher: await box.ready() };
}
