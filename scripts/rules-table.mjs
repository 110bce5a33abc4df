// Writes the table in docs/rules.md from src/config/rule-table.ts. Run it after changing a rule.
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { importSource } from "./import-source.mjs";

export const RULES_PAGE = new URL("../docs/rules.md", import.meta.url);

export function withTable(page, rules) {
  const rows = Object.entries(rules).map(
    ([name, rule]) => `| \`${name}\` | ${rule.fires} | ${rule.default} | ${rule.strict} |`,
  );
  const table = ["| rule | fires when a call would … | default | strict |", "|---|---|---|---|", ...rows].join("\n");
  return page.replace(/^\| rule \|.*(\n\|.*)*/m, () => table);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { RULES } = await importSource("config/rule-table.ts");
  fs.writeFileSync(RULES_PAGE, withTable(fs.readFileSync(RULES_PAGE, "utf8"), RULES));
}
