// `cotenant status --line`. It is linked like the hook, since a status bar cannot wait for the whole command line to load.
import { KNOWN_CLIENTS } from "../../../clients/catalog.ts";
import { troubles } from "../../../features/status/health.ts";
import { summaryOf } from "../../../features/status/summary.ts";
import { Sessions } from "../../../sessions/registry.ts";
import { scopeAt } from "../../../store/repository.ts";
import { processRuntime } from "../../../system/runtime.ts";
import { counted } from "../../../system/text.ts";
import { paint } from "../../output.ts";

export function statusLine(sessions: Sessions): string {
  const { live, idle, shared, claims, health } = summaryOf(sessions);
  const parts = [
    `${live} live`,
    idle > 0 && `${idle} idle`,
    shared > 0 && counted(shared, "shared file"),
    claims > 0 && counted(claims, "claim"),
    health.switchedOff ? paint("red", "off") : troubles(health).length > 0 && paint("red", "run doctor"),
  ];
  return `cotenant: ${parts.filter(Boolean).join(", ")}`;
}

/** Empty outside a repository: a status bar runs this in every folder, and has no room for an error. */
export function statusLineHere(): string {
  const scope = scopeAt({ ...processRuntime(), clients: KNOWN_CLIENTS });
  return scope ? `${statusLine(new Sessions(scope))}\n` : "";
}
