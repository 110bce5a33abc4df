// The calls that sessions draw from. `reach` names the files whose uncommitted work a call would destroy or take,
// and `discards` says that it destroys it.
import { numberedLines } from "../harness/sandbox.mjs";

export const SHARED_FILES = ["shared0.txt", "shared1.txt", "shared2.txt", "shared3.txt"];
export const BASE = numberedLines(12);
export const ownFile = (name) => `${name}.txt`;

export function drawCall(random, session, files, mark) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const own = ownFile(session.name);
  const [shared, any] = [pick(SHARED_FILES), pick(files)];
  const mostlyOwn = random() < 0.7 ? own : any;
  const anchor = `line ${1 + Math.floor(random() * 12)}\n`;
  const tool = (made, rest) => ({ made, fields: session.fieldsOf(made), ...rest });
  const insert = (file) => tool({ file, from: anchor, to: `${anchor}${mark}\n` });
  const table = [
    [
      40,
      () =>
        tool(pick(["ls", "git status", "git log --oneline -3", `grep -n 'git reset --hard' ${any}`]), {
          readOnly: true,
        }),
    ],
    [20, () => insert(own)],
    [8, () => insert(shared)],
    [4, () => tool(`echo ${mark} >> ${random() < 0.7 ? own : shared}`)],
    [4, () => tool({ file: mostlyOwn, content: `${BASE}${mark}\n` }, { reach: [mostlyOwn], discards: true })],
    [5, () => tool(`git checkout HEAD -- ${mostlyOwn}`, { reach: [mostlyOwn], discards: true, git: true })],
    [5, () => tool(`git commit -qm ${mark} -- ${mostlyOwn}`, { reach: [mostlyOwn], git: true })],
    [2, () => tool(`git add ${mostlyOwn}`, { reach: [mostlyOwn], git: true })],
    [1, () => tool(`git commit -qam ${mark}`, { reach: files, git: true })],
    [0.5, () => tool(`cotenant commit -m ${mark}`, { git: true })],
    [
      2,
      () =>
        tool(pick(["git reset -q --hard", "git checkout -q HEAD -- ."]), { reach: files, discards: true, git: true }),
    ],
    [3, () => tool("run-tests", { opaque: true })],
    [0.5, () => tool(`tidy ${any}`, { opaque: true, git: true })],
  ];
  let left = random() * table.reduce((sum, [weight]) => sum + weight, 0);
  const [, make] = table.find(([weight]) => {
    left -= weight;
    return left < 0;
  });
  return make();
}
