// Go, Rust, C, the JVM, .NET and their like.
import path from "node:path";
import { textIn } from "../../content.ts";
import type { Run } from "../run.ts";
import { always, fixes, fixesWith, fixesWithout, type KnownPrograms, READS, writes } from "./entry.ts";

/** `go build` leaves a program in the current folder, and names it after its package, its first file or its module. */
function goPrograms(run: Run, folder: string, operands: readonly string[]): string[] {
  const module = /^module\s+"?([^\s"]+)/m.exec(textIn(run.disk.read(path.join(folder, "go.mod"))))?.[1] ?? "";
  const names = [...operands, folder, module.replace(/\/v\d+$/, "")].map((name) => path.basename(name, ".go"));
  // Go refuses to write over a folder, and all that lies in one is somebody's source.
  return names.flatMap((name) =>
    /^\w[\w.-]*$/.test(name) && !run.isFolder(path.join(folder, name)) ? `/${name}{,.exe}` : [],
  );
}

const GO = "*.go";
const C = "*.{c,cc,cpp,cxx,h,hh,hpp,m,mm,cu,proto}";
const CARGO = "/target Cargo.lock";
const JVM = "*.{java,kt,kts,scala,groovy,gradle}";
const DOTNET = "bin obj TestResults packages.lock.json";

export const COMPILED: KnownPrograms = {
  go: {
    singleDash: true,
    values: "run= skip= bench= tags= ldflags= gcflags= count= timeout= mod= f= p= parallel= coverpkg= func= html=",
    folder: "C",
    outputs: "o coverprofile cpuprofile memprofile blockprofile mutexprofile trace outputdir",
    uses: {
      "version|env|list|doc|vet|help": READS,
      "env -w|-u": writes(),
      "mod graph|why|verify": READS,
      "tool cover|nm|objdump|dist|buildid": READS,
      "install|clean": writes(),
      build: { alsoWrites: goPrograms },
      test: writes("/*.test **/testdata/fuzz __snapshots__"),
      "test --update|--golden|--update-golden": writes("testdata *.golden __snapshots__"),
      get: writes("go.mod go.sum go.work.sum"),
      "mod tidy|download|edit|init": writes("/go.mod /go.sum go.work.sum"),
      "mod vendor": writes("/vendor"),
      "work init|use|sync|edit": writes("go.work go.work.sum go.mod go.sum"),
      "fmt|fix": fixes(GO),
      "vet --fix": fixes(GO),
    },
  },
  "gofmt gofumpt goimports golines": fixesWith("-w", GO, { singleDash: true, values: "local= r=" }),
  "modernize fieldalignment": fixesWith("--fix", GO, { singleDash: true }),
  "staticcheck govulncheck revive errcheck deadcode golint": always(READS),
  gotestsum: always(writes("**/testdata/fuzz __snapshots__"), { outputs: "junitfile jsonfile" }),
  "golangci-lint": {
    values: "c,config=",
    uses: {
      "run|version|linters|formatters|help|config|cache": READS,
      "run --fix": fixes(GO),
      fmt: fixes(GO),
      "fmt -d|--diff": READS,
    },
  },

  cargo: {
    manifest: "Cargo.toml",
    values: "p,package= F,features= manifest-path= config= color= Z=",
    folder: "C",
    outputs: "target-dir",
    uses: {
      "tree|metadata|search|info|version|help|pkgid|locate-project|audit|deny|outdated": READS,
      "build|b|check|c|clippy|doc|fetch|update|generate-lockfile|clean|install|package": writes(CARGO),
      "test|t|bench|nextest|llvm-cov|insta": writes(`${CARGO} *.{snap,snap.new,pending-snap} proptest-regressions`),
      "add|remove|rm": writes(`${CARGO} /Cargo.toml`),
      "add|remove|rm --package": writes(`${CARGO} Cargo.toml`),
      fmt: fixes("*.rs"),
      "fmt --check": READS,
      fix: { ...writes(CARGO), ...fixes("*.rs") },
      "clippy --fix": { ...writes(CARGO), ...fixes("*.rs") },
    },
  },
  rustfmt: fixesWithout("--check", "*.rs"),

  "gcc g++ cc c++ clang clang++": always(writes("/a.out /a.exe /*.{o,d} *.{gcno,dSYM}"), {
    singleDash: true,
    outputs: "o MF",
  }),
  "clang-format": fixesWith("-i", C),
  "clang-tidy": fixesWith("--fix|--fix-errors", C, { singleDash: true }),
  ctest: always(writes("Testing")),

  javac: always(writes("*.class"), { singleDash: true, outputs: "d" }),
  "mvn mvnw": {
    byPath: true,
    singleDash: true,
    values: "pl= f= P= s= T=",
    uses: {
      "clean|compile|test-compile|test|package|verify|install": writes("target"),
      "spotless:apply|fmt:format": fixes(JVM),
      "spotless:check|checkstyle:check|dependency:tree": writes("target"),
    },
  },
  "gradle gradlew": {
    byPath: true,
    values: "tests= x,exclude-task= console=",
    folder: "p,project-dir",
    uses: {
      "clean|build|assemble|test|check|jar|classes|compileJava|compileKotlin|lint|tasks|dependencies": writes(
        "/build /*/build /.gradle /.kotlin",
      ),
      "spotlessApply|ktlintFormat": fixes(JVM),
    },
  },
  ktlint: fixesWith("-F|--format", JVM),

  dotnet: {
    outputs: "o,output",
    uses: {
      "build|test|restore|clean|publish|pack": writes(DOTNET),
      "add|remove": writes(`${DOTNET} *.{csproj,fsproj} Directory.Packages.props`),
      format: fixes("*.{cs,vb}"),
      "format --verify-no-changes": READS,
      "list|--info": READS,
    },
  },
  swift: { uses: { "build|test": writes("/.build Package.resolved __Snapshots__") } },
  swiftlint: fixesWith("--fix|--autocorrect", "*.swift"),
  swiftformat: fixesWithout("--lint|--dryrun", "*.swift"),
  zig: { uses: { test: writes("/.zig-cache"), fmt: fixes("*.{zig,zon}"), "fmt --check": READS } },
  "dart flutter": {
    manifest: "pubspec.yaml",
    uses: {
      analyze: READS,
      "test|build": writes("/build /.dart_tool /coverage goldens"),
      "pub get|upgrade": writes("/.dart_tool pubspec.lock"),
      "pub add|remove": writes("/.dart_tool pubspec.lock /pubspec.yaml"),
      "format|fix": fixes("*.dart"),
    },
  },
};
