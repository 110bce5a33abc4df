// For each client: is cotenant registered, whole and switched on, does the hook work, and has it been seen?
import path from "node:path";
import type { FileProblem } from "../../clients/registration/find.ts";
import { readReceipt } from "../../clients/registration/receipt.ts";
import { CLIENTS, type Client, clientNamed, folderOf } from "../../config/clients.ts";
import { Sessions } from "../../sessions/registry.ts";
import { shown } from "../../system/text.ts";
import { attempt, type Check, couldNotRun, note, ok, problem, type Site, warning } from "./check.ts";
import { installationsOf } from "./installations.ts";
import { checkRegistrations } from "./registrations.ts";
import { type ClientStanding, clientStandings, describeStanding } from "./standing.ts";
import { checkSwitches } from "./switches/index.ts";
import { Trial } from "./trial.ts";

export function checkClients(site: Site, hasGit: boolean): Check[] {
  const standings = clientStandings(site.runtime, site.scope);
  const trial = hasGit ? new Trial(site) : undefined;
  try {
    const checks = standings.flatMap((standing) =>
      checkClient(site, standing, trial).map((check) => ({ ...check, client: standing.client })),
    );
    return standings.some(({ installed }) => installed) ? checks : [...checks, nothingInstalled(site)];
  } finally {
    trial?.close();
  }
}

function checkClient(site: Site, standing: ClientStanding, trial: Trial | undefined): Check[] {
  const client = clientNamed(standing.client);
  site.runtime.progress?.(`Checking ${client.id}`);
  const { found, problems } = installationsOf(client, site.runtime.env, site.tree?.root);
  const unread = problems.map(unreadSettings);
  if (found.length === 0) return unread.length > 0 ? unread : checkAbsence(site, client, standing);
  return [
    checkSeen(site, client, standing, found[0]?.scope === "project"),
    ...unread,
    ...attempt("registration", () => checkRegistrations(site, client, found)),
    ...found.flatMap((installation) => [
      ...attempt("switched-on", () => checkSwitches(site, client, installation, standing)),
      ...attempt("hook-runs", () => [
        trial?.run(client, installation) ?? couldNotRun("hook-runs", "the hook cannot be tried without a working git"),
      ]),
    ]),
  ];
}

function checkAbsence({ runtime }: Site, client: Client, standing: ClientStanding): Check[] {
  const file = path.join(folderOf(client, runtime.env), client.file);
  const install = `Run \`cotenant install ${client.id}\``;
  if (file in readReceipt(runtime.env).files)
    return [
      problem(
        "installed",
        `the registration in ${shown(file)} is gone, or no longer starts cotenant`,
        `${install}, or \`cotenant uninstall ${client.id}\` if that was meant.`,
      ),
    ];
  const isInUse = standing.found || standing.seenAt !== undefined;
  return isInUse ? [warning("installed", describeStanding(standing, runtime.now()), `${install}.`)] : [];
}

const unreadSettings = ({ file, line, message }: FileProblem): Check =>
  problem(
    "client-settings",
    `${shown(file)}${line ? `:${line}` : ""}: ${message}, so no hook in this file runs`,
    "Correct the file.",
  );

function checkSeen({ runtime, scope }: Site, client: Client, standing: ClientStanding, inProject: boolean): Check {
  if (!scope) return note("seen", "installed");
  const words = describeStanding(standing, runtime.now());
  if (standing.seenAt !== undefined) return ok("seen", words);
  const steps = [client.afterwards, inProject && client.afterwardsInProject, "Give it a prompt here, then look again."];
  return note("seen", words, steps.filter(Boolean).join(" "));
}

/** A client that uses the generic hook or the library has no registration to find. */
function nothingInstalled({ scope }: Site): Check {
  const isCatalogued = (id: string): boolean => CLIENTS.some((client) => client.id === id);
  const others = scope && new Sessions(scope).active().some(({ client, foreign }) => !foreign && !isCatalogued(client));
  return others
    ? note("installed", "no known client has cotenant installed, but another one is using it here")
    : problem("installed", "cotenant is not installed in any client, so nothing is guarded", "Run `cotenant install`.");
}
