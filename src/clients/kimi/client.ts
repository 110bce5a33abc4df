import { type ClientFacts, inHome } from "../client.ts";

export const kimi: ClientFacts = {
  id: "kimi",
  title: "Kimi Code",
  programs: ["kimi"],
  userFolder: (env) => env.KIMI_CODE_HOME || inHome(env, ".kimi-code"),
  projectFolder: ".kimi-code",
  userOnly: true,
  wayInto: (folder) => `Give each command the cwd ${folder} from now on, and file tools paths in there.`,
  file: "config.toml",
};
