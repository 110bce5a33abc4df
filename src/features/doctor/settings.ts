import { offSwitchesIn } from "../../config/load.ts";
import { type Check, note, ok, problem, warning } from "../../system/check.ts";
import { groupBy } from "../../system/collections.ts";
import { listed, printable, shown } from "../../system/text.ts";
import type { DoctorContext } from "./context.ts";

export const checkOffSwitch = (context: DoctorContext): Check[] =>
  offSwitchesIn(context.runtime.env).map((name) =>
    problem(
      "off-switch",
      `${name} is set, so cotenant is off in every client that starts from this shell`,
      `Run \`unset ${name}\`, take it out of your shell's profile, and restart the clients.`,
    ),
  );

/** Of a policy, only the reason waits for trust. */
const waitingPart = ({ key }: { readonly key: string }): string =>
  key === "policies" ? "the reasons of policies" : shown(key);

export function checkConfig({ loaded: { config, files, problems, untrusted } }: DoctorContext): Check[] {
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
