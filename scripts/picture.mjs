// Draws docs/status.svg from what `cotenant status` really prints for three sessions in a scratch repository.
import fs from "node:fs";
import path from "node:path";
import { readReply, Session } from "../harness/claude-code.mjs";
import { LINES, PROJECT, Sandbox } from "../harness/sandbox.mjs";

const COLOURS = { 31: "#ff7b72", 32: "#7ee787", 33: "#e3b341", 36: "#79c0ff", 2: "#8b949e" };
const [COLUMN, ROW, MARGIN] = [8.4, 19, 18];

function play(box) {
  // Under the home folder, its path is shown as ~/shop.
  box.repo = path.join(box.home, "shop");
  const files = ["src/auth.ts", "src/cart.ts", "src/routes.ts", "docs/api.md", "README.md"];
  box.init(Object.fromEntries(files.map((file) => [file, LINES])));
  box.sh("cotenant install claude-code --yes && git worktree add -qb docs/api ../shop-docs");
  const sh = ({ cwd, env }, command, input) => box.sh(command, { cwd, env, input });
  const fire = (session, event, fields) => sh(session, "cotenant hook claude-code", session.payload(event, fields));
  const start = (name, prompt, cwd = box.repo) => {
    const session = new Session({ name, cwd, client: box.client() });
    fire(session, "SessionStart", { source: "startup" });
    fire(session, "UserPromptSubmit", { prompt });
    return session;
  };
  const call = (session, made) => {
    const fields = session.fieldsOf(made);
    if (readReply(fire(session, "PreToolUse", fields)).decision) return;
    if (typeof made === "string") sh(session, made);
    else session.applyEdit(made);
    fire(session, "PostToolUse", fields);
  };
  const change = (session, file, line) => call(session, { file, from: `line ${line}\n`, to: `${session.name}\n` });

  const [login, cart] = [start("fix-login", "Fix the login redirect"), start("tidy-cart", "Simplify the cart totals")];
  const docs = start("api-docs", "Document the orders API", box.path("../shop-docs"));
  change(login, "src/auth.ts", 2);
  change(login, "src/routes.ts", 2);
  call(login, { file: "src/session.ts", content: "new\n" });
  call(login, "cotenant claim auth --note 'new cookie format'");
  change(cart, "src/cart.ts", 2);
  change(cart, "src/routes.ts", 18);
  change(docs, "docs/api.md", 2);
  fs.appendFileSync(box.path("README.md"), "a note\n");
  call(cart, "git reset --hard");
  return box.sh("cotenant status", { env: { FORCE_COLOR: "1" } });
}

function spans(line) {
  let style = "";
  return line.split(new RegExp(`${String.fromCharCode(27)}\\[(\\d+)m`)).map((piece, index) => {
    if (index % 2 === 0)
      return piece && `<tspan${style}>${piece.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</tspan>`;
    style = piece === "1" ? ' font-weight="bold"' : COLOURS[piece] ? ` fill="${COLOURS[piece]}"` : "";
    return "";
  });
}

const box = new Sandbox();
try {
  const lines = ["$ cotenant status", ...play(box).split("\n")];
  const rows = lines.map(
    (line, row) =>
      `<text x="${MARGIN}" y="${MARGIN + ROW * (row + 0.7)}" xml:space="preserve">${spans(line).join("")}</text>`,
  );
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${80 * COLUMN + 2 * MARGIN}" height="${lines.length * ROW + 2 * MARGIN}" font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14" fill="#e6edf3">
<title>The output of cotenant status</title>
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
${rows.join("\n")}
</svg>
`;
  fs.writeFileSync(path.join(PROJECT, "docs/status.svg"), svg);
} finally {
  box.remove();
}
