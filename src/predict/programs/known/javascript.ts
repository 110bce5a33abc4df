import path from "node:path";
import { parse } from "../../../config/jsonc.ts";
import { relativeTo } from "../../../system/paths.ts";
import { textIn } from "../../content.ts";
import type { Run } from "../run.ts";
import { always, fixes, fixesWith, type Habit, type KnownPrograms, READS, writes } from "./entry.ts";

const CODE = "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,astro}";
const STYLES = "*.{css,scss,sass,less}";
const WEB = `${CODE} ${STYLES} *.{json,jsonc,json5,graphql,gql,html}`;
const PRETTY = `${WEB} *.{md,mdx,yml,yaml,hbs}`;

const REPORTS = "/coverage /.nyc_output /junit.xml /test-results";
const TESTS = writes(`${REPORTS} __snapshots__ __image_snapshots__ __screenshots__ *.snap *.snapshot`);
/** Snapshots may stand in the tests themselves. */
const UPDATING: Habit = { ...TESTS, fixes: ["*.{test,spec}.*", "__tests__"] };
const BUILT = writes("/dist");
const LOCKS = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb /.yarn /.pnp.*";

const installing = (globs: string, scripts?: readonly string[]): Habit => ({
  ...writes(`node_modules ${LOCKS} ${globs}`),
  installsInto: "node_modules",
  scripts,
});

const ADD = "install|i|in|add|remove|rm|r|uninstall|un|unlink|link|update|up|upgrade";
const PACKAGE_MANAGER = {
  manifest: "package.json",
  values:
    "w,workspace= F,filter= r,recursive registry= cache= loglevel= omit= include= tag= reporter= install-strategy=",
  folder: "C,cwd,dir,prefix",
  uses: {
    [`${ADD} -g|--global *`]: writes(),
    "install|i|ci|clean-install $": installing("", ["preinstall", "install", "postinstall", "prepare"]),
    [`${ADD} --workspace|--workspaces|--filter|--recursive`]: installing("package.json"),
    [ADD]: installing("/package.json"),
    "dedupe|prune|rebuild": installing(""),
    "audit fix|--fix": installing("package.json"),
    "ls|list|ll|view|info|show|outdated|why|explain|root|prefix|bin|whoami|audit|search|ping|fund|help|query": READS,
    "config|pkg|dist-tag|owner get|list|ls": READS,
    "-v $": READS,
  },
} as const;

/** Where tsc puts its output, by the nearest settings. Without an `outDir` the output lies beside the sources. */
function compiled(run: Run, folder: string): string[] {
  const options = run.options("p,project= outDir=");
  if (options.has("outDir")) return [];
  const named = run.pathOf(options.value("project") ?? { text: folder, known: true }) ?? folder;
  let file = run.isFolder(named) ? path.join(named, "tsconfig.json") : named;
  const seen = new Set<string>();
  while (!seen.has(file)) {
    seen.add(file);
    const settings = valuesIn(textIn(run.disk.read(file)).replace(/^\uFEFF/, ""));
    const [outDir, base] = [settings("compilerOptions", "outDir"), settings("extends")];
    if (settings("compilerOptions", "noEmit") === true) return [];
    if (typeof outDir === "string") return [`/${relativeTo(folder, path.resolve(path.dirname(file), outDir))}`];
    if (typeof base === "string") file = path.resolve(path.dirname(file), base.replace(/(\.json)?$/, ".json"));
  }
  return ["*.{js,js.map,d.ts,d.ts.map}"];
}

function valuesIn(text: string): (...keys: string[]) => unknown {
  const { root } = parse(text);
  return (...keys) =>
    keys.reduce((node, key) => node?.children?.find((pair) => pair.children?.[0]?.value === key)?.children?.[1], root)
      ?.value;
}

const LINTER = { values: "c,config= ignore-path= ignore-pattern= ext= f,format=", outputs: "o,output-file" };

export const JAVASCRIPT: KnownPrograms = {
  npm: PACKAGE_MANAGER,
  pnpm: {
    ...PACKAGE_MANAGER,
    values: PACKAGE_MANAGER.values.replace("w,workspace= ", ""),
  },
  yarn: {
    ...PACKAGE_MANAGER,
    uses: { ...PACKAGE_MANAGER.uses, $: PACKAGE_MANAGER.uses["install|i|ci|clean-install $"] },
  },
  bun: {
    ...PACKAGE_MANAGER,
    outputs: "outdir outfile",
    uses: {
      ...PACKAGE_MANAGER.uses,
      test: TESTS,
      "test -u|--update-snapshots": UPDATING,
      build: writes(),
      "pm ls|bin|whoami|view": READS,
    },
  },
  deno: {
    values: "c,config=",
    uses: {
      "check|lint|info|doc": READS,
      "lint --fix": fixes(CODE),
      fmt: fixes(PRETTY),
      "fmt --check": READS,
      "test|bench": TESTS,
      "install|add|remove|cache": writes("/deno.{json,jsonc,lock} /package.json node_modules"),
    },
  },

  "eslint oxlint xo standard tslint": {
    ...LINTER,
    uses: { "": READS, "--fix|--fix-suggestions|--fix-dangerously": fixes(CODE), "--init|--suppress-all": "opaque" },
  },
  prettier: fixesWith("-w|--write", PRETTY, { values: "config= ignore-path= plugin= parser= log-level=" }),
  oxfmt: { uses: { "": fixes(PRETTY), "--check|--list-different": READS } },
  "biome rome": {
    values: "config-path=",
    uses: {
      "check|lint|format|ci|search|explain|version|rage": READS,
      "check|lint|format --write|--fix|--apply|--apply-unsafe": fixes(WEB),
    },
  },
  dprint: { uses: { check: READS, fmt: fixes(`${PRETTY} *.toml`) } },
  stylelint: fixesWith("--fix", `${STYLES} *.{vue,svelte}`, LINTER),
  "markdownlint markdownlint-cli markdownlint-cli2": fixesWith("-f|--fix", "*.{md,markdown}", {
    values: "c,config=",
    outputs: "o,output",
  }),
  knip: { uses: { "": READS, "--fix|--fix-type": "opaque" } },
  "commitlint publint attw cspell depcheck madge svelte-check tsd": always(READS),
  "sort-package-json": { uses: { "": fixes("package.json"), "-c|--check": READS } },

  "tsc tsgo vue-tsc": {
    manifest: "tsconfig.json",
    outputs: "outDir outFile declarationDir",
    uses: {
      "": { writes: ["*.tsbuildinfo"], alsoWrites: compiled },
      "--noEmit|--showConfig|--listFilesOnly|-v": READS,
      "-b|--build": writes("*.tsbuildinfo dist"),
      "--init": writes("/tsconfig.json"),
    },
  },
  esbuild: always(writes(), { outputs: "outdir outfile metafile" }),
  "tsup tsdown unbuild": always(BUILT, { outputs: "d,outDir,out-dir" }),
  "rollup rolldown": always(BUILT, { outputs: "d,dir o,file" }),
  "webpack rspack": always(BUILT, { outputs: "o,output-path" }),
  "tailwindcss postcss": always(writes(), { outputs: "o,output dir" }),
  vite: always(BUILT, { outputs: "outDir" }),
  next: {
    uses: { "dev|build|start": writes("/.next /out /next-env.d.ts"), lint: READS, "lint --fix": fixes(CODE) },
  },
  "astro nuxt nuxi svelte-kit remix react-router react-scripts ng nest docusaurus vitepress storybook": {
    uses: {
      "dev|serve|start|preview|build|check|sync|prepare|typegen": writes(
        "/dist /build /.astro /.nuxt /.output /.svelte-kit /.react-router /.angular /.docusaurus /storybook-static",
      ),
      test: TESTS,
    },
  },

  "jest vitest": {
    values: "t,testNamePattern= c,config= project= reporter=",
    outputs: "outputFile coverageDirectory",
    uses: { "": TESTS, "-u|--update|--updateSnapshot": UPDATING, init: "opaque", "--init": "opaque" },
  },
  "mocha jasmine uvu tape karma": always(TESTS),
  "ava tap": always(writes(`${REPORTS} /.tap /tap-snapshots snapshots *.snap`)),
  playwright: {
    outputs: "output",
    uses: {
      test: writes("/test-results /playwright-report /blob-report *-snapshots __screenshots__"),
      "install|show-report": writes(),
    },
  },
  cypress: { uses: { "run|open": writes("/cypress/{screenshots,videos,downloads}") } },
  husky: { uses: { $: writes("/.husky/_"), install: writes("/.husky/_") } },
};
