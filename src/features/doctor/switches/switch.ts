import type { Client } from "../../../config/clients.ts";
import { shown } from "../../../system/text.ts";
import { type Check, problem, type Site } from "../check.ts";
import type { Installation } from "../installations.ts";
import type { ClientStanding } from "../standing.ts";

/** Looks for the settings of one client that keep it from calling this installation. */
export type Examine = (site: Site, client: Client, installation: Installation, standing: ClientStanding) => Check[];

export const switchedOff = (setting: string, file: string): Check =>
  problem("switched-on", `hooks are switched off by ${setting} in ${shown(file)}`, "Take that setting out.");
