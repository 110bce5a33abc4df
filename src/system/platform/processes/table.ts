// The processes that the system shows this user, and their TCP sockets.
import { fromCommands } from "./commands.ts";
import type { ProcessTable } from "./entries.ts";
import { fromProc } from "./proc.ts";

export const processTable = (): ProcessTable => (process.platform === "linux" ? fromProc() : fromCommands());
