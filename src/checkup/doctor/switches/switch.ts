import { shown } from "../../../base/text.ts";
import type { Client } from "../../../config/clients.ts";
import type { Installation } from "../../installations.ts";
import type { ClientStanding } from "../../standing.ts";
import { type Check, problem, type Site } from "../check.ts";

/** Looks for the settings of one client that keep it from calling this installation. */
export type Examine = (site: Site, client: Client, installation: Installation, standing: ClientStanding) => Check[];

export const switchedOff = (setting: string, file: string): Check =>
  problem("switched-on", `hooks are switched off by ${setting} in ${shown(file)}`, "Take that setting out.");
