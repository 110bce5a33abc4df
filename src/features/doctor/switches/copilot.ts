import path from "node:path";
import { folderOf } from "../../../config/clients.ts";
import { fieldsIn } from "../installations.ts";
import { type Examine, switchedOff } from "./switch.ts";

export const copilot: Examine = ({ runtime }, client, { file }) =>
  [file, ...["settings.json", "config.json"].map((name) => path.join(folderOf(client, runtime.env), name))]
    .filter((each) => fieldsIn(each).disableAllHooks === true)
    .map((each) => switchedOff('"disableAllHooks"', each));
