import { tell } from "../../features/tell/tell.ts";
import { quoted } from "../../system/text.ts";
import { CliCommand, type Flags } from "../command.ts";
import { enrolled, inRepository } from "../context.ts";
import { print, printJson } from "../output.ts";

export const tellCommand = new CliCommand("tell")
  .summary("leave a session a message")
  .description("Leaves a session a message, which it gets once, with its next tool call or prompt.")
  .argument("<session>", "its name or id")
  .argument("<text...>", "the message")
  // A message may begin with a dash.
  .allowUnknownOption()
  .flags("json", "as")
  .examples('cotenant tell fix-login "Please commit src/auth.ts: I need to rebase."')
  .action((name: string, words: string[], options: Flags) => {
    const told = tell(enrolled(inRepository(options)), name, words.join(" "));
    if (options.json) printJson(told);
    else if (told.state === "live" && told.waiting)
      print(`${quoted(told.name)} is waiting, and gets it only when the person next prompts it.`);
    else if (told.state === "live") print(`${quoted(told.name)} gets it with its next call.`);
    else print(`${quoted(told.name)} is not working now (${told.state}), and gets it if it comes back.`);
  });
