// config and remote.
import type { Args } from "../../shell/options.ts";
import type { Verb } from "../run.ts";
import { settingKey } from "../setup.ts";
import { fetchAll } from "./fetch.ts";

const CONFIG_WRITES = ["add", "replace-all", "unset", "unset-all", "rename-section", "remove-section", "edit"];
const configAction = (args: Args): string | undefined =>
  /^(get|list|set|unset|edit|(rename|remove)-section)$/.exec(args.operands[0]?.text ?? "")?.[0];

export const config: Verb = {
  options: `global system local worktree f,file= blob= get get-all get-regexp get-urlmatch get-color get-colorbool
    l,list add replace-all unset unset-all rename-section remove-section e,edit t,type= default= comment= value= url=
    all regexp append`,
  anywhere: true,
  readOnly(args) {
    const action = configAction(args);
    if (action) return action === "get" || action === "list";
    const gets = [...args.inForce().keys()].some((name) => name.startsWith("get") || name === "list");
    return gets || (!args.has(...CONFIG_WRITES) && args.operands.length < 2);
  },
  run(git) {
    const { args, world } = git;
    const [key, value] = args.operands.slice(configAction(args) ? 1 : 0);
    const named = args.value("file");
    const file = named && git.setup.pathOf(named);
    git.doubt();
    if (named) return file ? world.edit(file) : git.opaque();
    if (!key?.known || /section|edit/.test(configAction(args) ?? args.last(...CONFIG_WRITES) ?? ""))
      return git.loseTrack();
    const unsets = args.has("unset", "unset-all") || configAction(args) === "unset";
    const settings = args.has("global", "system") ? world.userSettings.added : git.repository.newSettings;
    settings.push({ key: settingKey(key.text), value: value?.known && !unsets ? value.text : undefined });
  },
};

export const remote: Verb = {
  options: "v,verbose f,fetch t,track= m,master= p,prune",
  readOnly: ({ operands: [action] }) => !action || action.text === "show" || action.text === "get-url",
  run(git) {
    const [action, name = "", url] = git.args.operands.map(({ text }) => text);
    git.doubt();
    if (action === "update") fetchAll(git);
    else if (action === "add") git.repository.addRemote(name, url);
    else if (action === "set-url") git.repository.configure(`remote.${name}.url`, url);
    else git.loseTrack();
    if (git.args.has("fetch")) fetchAll(git);
  },
};
