// The ways past a refusal: a variable before one command, and `cotenant allow` for one edit.

import { LEGACY } from "../config/checkout-guard.ts";
import type { Config } from "../config/config.ts";
import type { Call } from "../predict/call.ts";
import type { Step } from "../predict/effect.ts";
import type { Scope } from "../store/repository.ts";
import { shortHash } from "../system/hash.ts";
import { isOn } from "../system/runtime.ts";
import { shapeOf } from "../system/state/shape.ts";
import { MINUTE } from "../system/time.ts";

export const GRANT_LASTS = 10 * MINUTE;

interface Grant {
  readonly at: number;
  /** The session that ran `cotenant allow`. Absent when the person ran it: any session may then use the grant. */
  readonly session?: string;
  /** The call that used the grant. The grant stays good for that call, whose hook may fire twice. */
  readonly usedBy?: string;
}

const isGrant = shapeOf<Grant>({ at: "number" });

export const GRANTS = "allowed";

const grantFile = (file: string): string => `${GRANTS}/${shortHash(file)}.json`;

const variablesOf = ({ override }: Config): string[] => [override.variable, "COTENANT_OVERRIDE", LEGACY.override];

export const isSetFor = ({ command }: Step, variable: string): boolean => isOn(command?.env.get(variable)?.text);

export function hasOverride(call: Call, step: Step | undefined, config: Config): boolean {
  if (call.kind !== "shell") return false;
  if (step && variablesOf(config).some((variable) => isSetFor(step, variable))) return true;
  // Text that could not be followed is one step with no variables worked out.
  const leading = /^\s*(?:\$env:)?(\w+)\s*=\s*["']?(\w+)["']?[\s;]/.exec(call.command);
  const isWholeLine = !step || step.command?.source.trim() === call.command.trim();
  return isWholeLine && variablesOf(config).includes(leading?.[1] ?? "") && isOn(leading?.[2]);
}

/** `file` is canonical. */
export function grantEdit({ registry, runtime }: Scope, file: string, session: string | undefined): void {
  registry.write(grantFile(file), { at: runtime.now(), session });
}

/** Uses up the grants for these files if there is one for each. */
export function useGrants(
  { registry, runtime }: Scope,
  files: readonly string[],
  session: string | undefined,
  callId?: string,
): boolean {
  const isUsable = (grant: Grant | undefined): boolean =>
    grant !== undefined &&
    runtime.now() - grant.at < GRANT_LASTS &&
    (grant.session ?? session) === session &&
    (grant.usedBy === undefined || grant.usedBy === callId);
  const grants = files.map((file) => ({ name: grantFile(file), grant: registry.read(grantFile(file), isGrant) }));
  if (files.length === 0 || !grants.every(({ grant }) => isUsable(grant))) return false;
  for (const { name, grant } of grants) {
    if (callId === undefined || grant?.usedBy !== undefined) registry.remove(name);
    else registry.write(name, { ...grant, usedBy: callId });
  }
  return true;
}
