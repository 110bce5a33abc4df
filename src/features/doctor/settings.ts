import { isSwitchedOff } from "../../guard/pipeline.ts";
import { groupBy } from "../../system/collections.ts";
import { listed, printable, shown } from "../../system/text.ts";
import { type Check, note, ok, problem, type Site, warning } from "./check.ts";

/** The variables among these that turn the guard off. */
export const offSwitchesIn = ({ runtime }: Site, variables: Readonly<Record<string, unknown>>): string[] =>
  Object.keys(variables).filter((name) => isSwitchedOff({ ...runtime, env: { [name]: String(variables[name]) } }));

export const checkOffSwitch = (site: Site): Check[] =>
  offSwitchesIn(site, site.runtime.env).map((name) =>
    problem(
      "off-switch",
      `${name} is set, so cotenant is off in every client that starts from this shell`,
      `Run \`unset ${name}\`, take it out of your shell's profile, and restart the clients.`,
    ),
  );

/** A policy itself counts at once. */
const waitingPart = ({ key }: { readonly key: string }): string =>
  key === "policies" ? "the reasons of policies" : shown(key);

export function checkConfig({ loaded: { config, files, problems, untrusted } }: Site): Check[] {
  const mistakes = problems.map(({ file, line, message }) =>
    problem("config", `${shown(file)}:${line}: ${printable(message, 300)}`, "Correct that line."),
  );
  const waiting = [...groupBy(untrusted, ({ file }) => file)].map(([file, settings]) =>
    warning(
      "config-trust",
      `these settings in ${shown(file)} are not trusted, and do not count: ${listed(settings.map(waitingPart))}`,
      "Read them with `cotenant trust`.",
    ),
  );
  const origin = files.length > 0 ? `from ${listed(files.map(shown))}` : "with no config file";
  const summary =
    config.preset === "observe"
      ? note("config", `preset observe, ${origin}: calls get warnings and are not stopped`)
      : ok("config", `preset ${config.preset}, ${origin}`);
  return [...(mistakes.length > 0 ? mistakes : [summary]), ...waiting];
}
