import { giveUp, type Scope } from "../scope.ts";
import type { Flow, State } from "../state.ts";

export const runPowerShell = (text: string, state: State, scope: Scope): Flow =>
  giveUp("what this PowerShell does", text, state, scope);
