// A client's own settings that keep it from calling a hook which is in order.
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { gemini } from "./gemini.ts";
import type { Examine } from "./switch.ts";

const BY_CLIENT: Readonly<Record<string, Examine>> = { "claude-code": claudeCode, codex, gemini, copilot };

export const checkSwitches: Examine = (site, client, ...rest) => BY_CLIENT[client.id]?.(site, client, ...rest) ?? [];
