import { testScripts } from "./support.ts";

const FILES = {
  "package.json": {
    name: "root",
    private: true,
    workspaces: ["lib", "apps/*", "!apps/old"],
    scripts: {
      test: "echo ok",
      fresh: "git checkout -- .",
      prebuild: "rm -rf lib",
      build: "echo built",
      pack: "echo packed",
      postpack: "git add -A",
      del: "rm -f",
      pregated: 'test -z "$(git status --porcelain)"',
      gated: "git reset --hard",
      nested: "npm run -s fresh",
      loop: "npm run loop && npm run loop",
      unknown: "rm -rf $(node -p 0)",
      ci: 'if [ -n "$ON_SERVER" ]; then git clean -fd && git reset --hard; fi',
      "wipe:mine": "git checkout b.txt",
      "wipe:theirs": "git checkout a.txt",
      all: "run-s wipe:*",
      both: 'concurrently -n one,two "npm:test" "npm:wipe:t*"',
    },
  },
  "pnpm-workspace.yaml": "# members\npackages:\n  - lib\n  - 'apps/*'\n  - '!apps/old'\n",
  "lib/package.json": { name: "@our/lib", version: "1.0.0", scripts: { clean: "rm a.txt" } },
  "apps/web/package.json": { name: "web", version: "1.0.0", scripts: { clean: "rm -rf dist", look: "ls" } },
  "apps/old/package.json": { name: "old", version: "1.0.0", scripts: { look: "git reset --hard" } },
  "broken/package.json": '{ "scripts": { "fmt": ',
  "windows/package.json":
    '\ufeff{\r\n"config": { "x": "" },\r\n"scripts" : {\r\n"y": "x",\r\n"x" : "rm ../a.txt" } }\r\n',
};

testScripts(
  "npm",
  FILES,
  `npm test ⇒ read-only
  npm run -s fresh ⇒ package.json:11
  npm run build ⇒ package.json:12
  npm run build --ignore-scripts ⇒ read-only
  npm run pack ⇒ package.json:15
  npm run del -- b.txt ⇒ understood
  npm run del a.txt ⇒ package.json:16
  npm run gated ⇒ understood
  npm run nested ⇒ package.json:11
  npm run loop ⇒ opaque
  npm run unknown ⇒ opaque
  npm run missing ⇒ opaque
  npm run ci ⇒ understood
  ON_SERVER=1 npm run ci ⇒ package.json:22
  npm --prefix lib run clean ⇒ lib/package.json:5
  cd lib && npm run clean ⇒ lib/package.json:5
  npm run clean -w web ⇒ understood
  npm run clean --workspace=@our/lib ⇒ lib/package.json:5
  npm run look --workspaces --if-present ⇒ read-only
  npm exec -w lib -c 'rm a.txt' ⇒ stopped
  npm --prefix broken run fmt ⇒ opaque
  npm --prefix windows run x ⇒ windows/package.json:5
  echo '{"scripts":{"test":"rm a.txt"}}' > package.json && npm t ⇒ package.json:1`,
);

testScripts("run-s", FILES, "npm run all ⇒ package.json:24\nrun-s test wipe:mine ⇒ understood");

testScripts("concurrently", FILES, "npm run both ⇒ package.json:24\nconcurrently ls npm:test ⇒ read-only");

testScripts(
  "pnpm",
  FILES,
  `pnpm test ⇒ read-only
  pnpm -s fresh ⇒ package.json:11
  pnpm run build ⇒ package.json:12
  pnpm del a.txt ⇒ package.json:16
  pnpm -C lib clean ⇒ lib/package.json:5
  pnpm --filter web clean ⇒ understood
  pnpm run --filter '@our/*' clean ⇒ lib/package.json:5
  pnpm --filter ./lib exec rm a.txt ⇒ stopped
  pnpm -r --filter '!lib' clean ⇒ understood
  pnpm -r run look ⇒ read-only
  pnpm --filter 'web...' clean ⇒ opaque
  cd apps/web && pnpm -w fresh ⇒ package.json:11
  pnpm -C broken fmt ⇒ opaque`,
);

testScripts(
  "yarn",
  FILES,
  `yarn test ⇒ read-only
  yarn build ⇒ package.json:12
  yarn --cwd lib run clean ⇒ lib/package.json:5
  yarn workspace web clean ⇒ understood
  yarn workspace @our/lib run clean ⇒ lib/package.json:5
  yarn workspaces run clean ⇒ lib/package.json:5`,
);

testScripts(
  "bun",
  FILES,
  `bun run test ⇒ read-only
  bun fresh ⇒ package.json:11
  bun run build ⇒ package.json:12
  bun run --filter web clean ⇒ understood
  bun --filter '*' clean ⇒ lib/package.json:5
  bun run main.ts ⇒ opaque`,
);
