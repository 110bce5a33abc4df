// Writes schema/cotenant.schema.json from src/config/schema.ts. Run it after changing a setting or a rule.
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { toJsonSchema } from "@valibot/to-json-schema";
import { importSource } from "./import-source.mjs";

export const SCHEMA_FILE = new URL("../schema/cotenant.schema.json", import.meta.url);

export const jsonSchemaOf = (schema) => ({
  title: "cotenant's config",
  // Editors read these two, and then accept what cotenant accepts.
  allowComments: true,
  allowTrailingCommas: true,
  ...toJsonSchema(schema, { typeMode: "input", ignoreActions: ["check"] }),
});

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { configSchema } = await importSource("config/schema.ts");
  fs.writeFileSync(SCHEMA_FILE, `${JSON.stringify(jsonSchemaOf(configSchema()), undefined, 2)}\n`);
}
