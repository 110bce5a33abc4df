import fs from "node:fs";
import { expect, test } from "vitest";
import { RULES_PAGE, withTable } from "../../scripts/rules-table.mjs";
import { RULES } from "../../src/config/rule-table.ts";

test("the page of rules shows the table that the guard uses", () => {
  const page = fs.readFileSync(RULES_PAGE, "utf8");
  expect(page).toContain("| `discard-peer-work` |");
  expect(page).toBe(withTable(page, RULES));
});
