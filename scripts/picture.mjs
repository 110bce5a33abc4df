// Draws docs/status.svg from what `cotenant status` really prints for three sessions in a scratch repository.
import fs from "node:fs";
import path from "node:path";
import { applyEdit, bash, edit, numberedLines, PROJECT, Sealed, write } from "./harness.mjs";

const COLOURS = { 31: "#ff7b72", 32: "#7ee787", 33: "#e3b341", 36: "#79c0ff", 2: "#8b949e" };
const [COLUMN, ROW, MARGIN] = [8.4, 19, 18];

function play(sealed) {
  const files = ["src/auth.ts", "src/cart.ts", "src/routes.ts", "docs/api.md", "README.md"];
  const repo = sealed.repository(
    "home/shop",
    files.map((file) => [file, numberedLines(20)]),
  );
  sealed.must("cotenant install claude-code --yes && git worktree add -qb docs/api ../shop-docs", repo);
  const fire = (session, event, fields) =>
    sealed.must("cotenant hook claude-code", session.cwd, { ...session, input: session.payload(event, fields) });
  const start = (name, prompt, cwd = repo) => {
    const session = sealed.session(name, cwd);
    fire(session, "SessionStart", { source: "startup" });
    fire(session, "UserPromptSubmit", { prompt });
    return session;
  };
  const call = (session, fields) => {
    if (fire(session, "PreToolUse", fields).includes('"deny"')) return;
    if (fields.tool_input.command) sealed.must(fields.tool_input.command, session.cwd, session);
    else applyEdit(fields);
    fire(session, "PostToolUse", fields);
  };
  const change = (session, file, line) =>
    call(session, edit(path.join(session.cwd, file), `line ${line};`, session.name));

  const [login, cart] = [start("fix-login", "Fix the login redirect"), start("tidy-cart", "Simplify the cart totals")];
  const docs = start("api-docs", "Document the orders API", path.join(repo, "../shop-docs"));
  change(login, "src/auth.ts", 2);
  change(login, "src/routes.ts", 2);
  call(login, write(path.join(repo, "src/session.ts"), "new\n"));
  call(login, bash("cotenant claim auth --note 'new cookie format'"));
  change(cart, "src/cart.ts", 2);
  change(cart, "src/routes.ts", 18);
  change(docs, "docs/api.md", 2);
  fs.appendFileSync(path.join(repo, "README.md"), "a note\n");
  call(cart, bash("git reset --hard"));
  return sealed.must("cotenant status", repo, { env: { FORCE_COLOR: "1" } });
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

const sealed = new Sealed();
try {
  const lines = ["$ cotenant status", ...play(sealed).trimEnd().split("\n")];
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
  sealed.remove();
}
