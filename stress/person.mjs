// The person: commits a file of their own, saves lines in the sessions' files, and now and then kills the watcher.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";

const KILLS_IN_A_STEP = 0.03;

export const PERSON = { name: "person", discards: [] };

/** The sessions' own commands never run at the same moment as the person's, so any lock that the person meets is ours. */
export async function commitInALoop(run, isOver) {
  while (!isOver()) {
    fs.appendFileSync(path.join(run.repo, "person.txt"), `note ${run.commits++}\n`);
    const { status, stderr } = run.box.run("git add person.txt && git commit -qm note -- person.txt");
    if (status !== 0) run.personFailures.push(stderr);
    await pause(300);
  }
}

/** With this many sessions, some call is always open. Half of the saves are by rename, as many editors do it. */
export async function saveInALoop(run, random, isOver) {
  const { box, ledger, roots, files } = run;
  const pick = (items) => items[Math.floor(random() * items.length)];
  for (let count = 0; !isOver(); count++) {
    const [cwd, mark] = [pick(roots), `mark-person-${count}`];
    const file = path.join(cwd, pick(files));
    const draft = random() < 0.5 ? path.join(box.base, "draft") : file;
    fs.writeFileSync(draft, `${fs.readFileSync(file, "utf8")}${mark}\n`);
    fs.renameSync(draft, file);
    ledger.observe(Object.assign(Object.create(PERSON), { cwd }), {}, mark);
    Object.assign(ledger.lines.get(mark), { owner: PERSON, watcher: box.readyWatcher()?.pid });
    // The watcher is killed only once it has had its time for the save.
    await pause(150 + random() * 700);
    if (random() >= KILLS_IN_A_STEP) continue;
    box.killWatchers();
    run.watchersKilled++;
  }
}
