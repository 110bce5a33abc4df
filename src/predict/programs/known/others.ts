// Ruby, PHP and Elixir, checkers for any language, and clients of servers.
import { always, fixes, fixesWith, fixesWithout, type KnownPrograms, READS, writes } from "./entry.ts";

const PHP = "*.php";

export const OTHERS: KnownPrograms = {
  bundle: {
    manifest: "Gemfile",
    uses: {
      "list|show|info|outdated|check": READS,
      "install|update|lock": writes("/Gemfile.lock /vendor/bundle /.bundle"),
      "add|remove": writes("/Gemfile /Gemfile.lock /vendor/bundle"),
    },
  },
  rspec: always(writes("/coverage /log /tmp /spec/examples.txt cassettes vcr_cassettes __snapshots__")),
  rails: { byPath: true, uses: { "test|server|s|routes": writes("/coverage /log /tmp") } },
  rubocop: fixesWith(
    "-a|-A|-x|--autocorrect|--autocorrect-all|--auto-correct|--fix-layout",
    "*.{rb,rake,gemspec} Gemfile",
    {
      values: "c,config=",
      outputs: "o,out",
    },
  ),
  composer: {
    manifest: "composer.json",
    folder: "d,working-dir",
    uses: {
      "show|outdated|validate|why|audit": READS,
      "install|update|dump-autoload": { ...writes("/vendor /composer.lock"), installsInto: "vendor" },
      "require|remove": { ...writes("/vendor /composer.{json,lock}"), installsInto: "vendor" },
    },
  },
  "phpunit pest": always(writes("/.phpunit.cache /.phpunit.result.cache /coverage __snapshots__")),
  phpstan: {
    uses: { "analyse|analyze": READS, "analyse|analyze -b|--generate-baseline": writes("/phpstan-baseline.*") },
  },
  "php-cs-fixer": { uses: { check: READS, fix: fixes(PHP), "fix --dry-run": READS } },
  pint: fixesWithout("--test", PHP),
  mix: {
    manifest: "mix.exs",
    uses: {
      "compile|test|credo|dialyzer|deps.get|deps.compile|phx.server": writes("/_build /deps /cover /mix.lock"),
      format: fixes("*.{ex,exs,heex}"),
      "format --check-formatted": READS,
    },
  },

  "shellcheck actionlint hadolint yamllint editorconfig-checker uuidgen": always(READS),
  shfmt: fixesWith("-w|--write", "*.{sh,bash,bats}"),
  stylua: fixesWithout("-c|--check", "*.lua"),
  taplo: { uses: { "check|lint|get": READS, "fmt|format": fixes("*.toml"), "fmt|format --check": READS } },
  "typos codespell": fixesWith("-w|--write-changes", "*"),
  vale: { values: "config=", uses: { "": READS, sync: "opaque" } },
  "terraform tofu": {
    singleDash: true,
    folder: "chdir",
    outputs: "out",
    uses: {
      "validate|show|output|version|providers": READS,
      "init|plan": writes("/.terraform /.terraform.lock.hcl"),
      fmt: fixes("*.{tf,tfvars}"),
      "fmt --check": READS,
    },
  },

  gh: {
    values: "R,repo= b,body= t,title= q,jq= hostname=",
    uses: {
      "api|search|status|browse|label|secret|variable|project|ruleset|cache|workflow|org|version|help": READS,
      "issue|pr|run|release|repo|gist|auth|config|alias|extension view|list|ls|status|get|token": READS,
      "issue create|new|edit|comment|close|reopen|delete|lock|unlock|pin|unpin|transfer": READS,
      "pr create|new|edit|comment|review|ready|reopen|diff|checks|lock|unlock|update-branch|revert": READS,
      "run watch|rerun|cancel|delete": READS,
      "release|gist create|new|upload|delete-asset": READS,
      "release|repo edit": READS,
    },
  },
  glab: {
    values: "R,repo=",
    uses: {
      "api|issue|label|version": READS,
      "mr|ci|repo|release|auth view|list|status|diff|note|approve|update|trace": READS,
    },
  },
  "docker podman": {
    values: "f,file= p,project-name= H,host= context= profile= env-file=",
    uses: {
      "ps|images|logs|inspect|version|info|stats|top|port|history|pull|push|tag|stop|kill|rm|rmi": READS,
      "image|container|volume|network|context|system ls|list|inspect|df|logs": READS,
      "compose ps|logs|ls|images|top|version|pull|stop|down": READS,
    },
  },
  kubectl: {
    values: "n,namespace= context= kubeconfig=",
    uses: { "get|describe|logs|version|top|explain|events|diff|wait|apply|delete|rollout|scale|port-forward": READS },
  },
  tmux: {
    values: "L= S= f=",
    uses: { "capture-pane|list-sessions|list-windows|list-panes|ls|has-session|display-message|show-options": READS },
  },
  workmux: { uses: { "status|capture|list|ls|wait|path": READS } },
  bd: {
    values: "db= actor=",
    uses: {
      "--readonly": READS,
      "show|list|ready|blocked|search|count|status|stats|where|version": READS,
      "create|update|close|reopen|dep|label|note|comment|comments": writes(".beads"),
    },
  },
};
