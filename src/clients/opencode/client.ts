import { type ClientFacts, inHome } from "../client.ts";

export const opencode: ClientFacts = {
  id: "opencode",
  title: "OpenCode",
  programs: ["opencode", "opencode2"],
  userFolder: (env) => `${env.XDG_CONFIG_HOME || inHome(env, ".config")}/opencode`,
  wayInto: (folder) => `Give each command the workdir ${folder} from now on, and file tools paths in there.`,
  projectFolder: ".opencode",
  file: "plugins/cotenant.js",
  otherFiles: ["opencode.json", "opencode.jsonc"],
  shell: { sessionId: "OPENCODE_SESSION_ID" },
};
