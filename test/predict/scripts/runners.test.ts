import { testScripts } from "./support.ts";

const MAKEFILE = `# Targets
OUT ?= dist
ROOT := $(shell git rev-parse --show-toplevel)
SOURCES = a.c
include rules.mk
-include missing.mk
.PHONY: all clean fresh deep gated sub

all: ; @echo built
clean:
\t-$(RM) -r $(OUT)
fresh: clean
\t@echo wiping \\
\t  all
\tgit -C $(ROOT) checkout -- .
deep: all fresh
gated:
\t@git diff --quiet
\tgit reset --hard
apart:
\tcd lib
\trm -rf a.txt.bak $(SOURCES:.c=.o)
sub:
\t$(MAKE) -C lib
again:
\t$(MAKE) clean
a.txt:
\techo new > $@
mode:
ifeq ($(MODE),hard)
\t$(WIPE)
else
\t@echo soft
endif
own: OUT = lib
own: clean
loop:
\tfor f in $(SOURCES:.c=.txt); do rm $$f; done
called:
\t$(call WIPE)
compiled: main.o
circle: circle
\t@echo once
`;

testScripts(
  "make",
  {
    Makefile: MAKEFILE,
    "rules.mk": "define WIPE\n@echo wiping\ngit reset --hard\nendef\n",
    "lib/Makefile": "wipe:\n\trm a.txt\n",
  },
  `make ⇒ understood
  make clean ⇒ understood
  make clean OUT=lib ⇒ Makefile:11
  OUT=lib make clean ⇒ Makefile:11
  make -j 2 deep ⇒ Makefile:15
  make gated ⇒ understood
  make -i gated ⇒ Makefile:19
  make apart ⇒ understood
  make sub ⇒ lib/Makefile:2
  make again OUT=lib ⇒ Makefile:11
  make -C lib ⇒ lib/Makefile:2
  make -f lib/Makefile ⇒ lib/Makefile:2
  make a.txt ⇒ understood
  make -B a.txt ⇒ Makefile:28
  make mode ⇒ understood
  make mode MODE=hard ⇒ Makefile:31
  make own ⇒ Makefile:11
  make loop ⇒ Makefile:38
  make called ⇒ opaque
  make compiled ⇒ opaque
  make circle ⇒ understood
  make -n fresh ⇒ opaque`,
);

const JUSTFILE = `set shell := ["bash", "-uc"]
import 'more.just'
out := "dist" # where it goes
root := \`git rev-parse --show-toplevel\`
export VICTIM := root / "a" + ".txt"
alias f := fresh

# The first is the default.
look:
    @ls

clean folder=out:
    -rm -r {{ folder }}

fresh: clean && look
    echo wiping \\
      all
    git checkout -- .

deep: (clean "lib")

[no-cd]
here:
    rm -f ../a.txt

whole:
    #!/usr/bin/env bash
    cd lib
    rm a.txt

exported:
    rm "$VICTIM"

del +files:
    rm {{files}}

gated:
    git diff --quiet
    git reset --hard

[windows]
gated:
    rm a.txt

other:
    #!/usr/bin/env python3
    print("rm a.txt")
`;

testScripts(
  "just",
  { justfile: JUSTFILE, "more.just": "imported:\n\tgit stash\n" },
  `just ⇒ read-only
  just --list ⇒ read-only
  just clean ⇒ understood
  just clean lib ⇒ justfile:13
  just out=lib clean ⇒ justfile:13
  just look f ⇒ justfile:18
  just deep ⇒ justfile:13
  just here ⇒ understood
  cd lib && just here ⇒ justfile:24
  just whole ⇒ justfile:29
  just exported ⇒ justfile:32
  just del b.txt ⇒ understood
  just del b.txt a.txt ⇒ justfile:35
  just gated ⇒ understood
  just imported ⇒ more.just:2
  just other ⇒ opaque
  just missing ⇒ opaque`,
);

const MISE = `[env]
VICTIM = "a.txt"

[vars]
out = "dist"

[tasks]
look = "ls"

[tasks.clean]
run = "rm -rf {{vars.out}}"

[tasks.fresh]
alias = "f"
run = """
echo wiping
git checkout -- .
"""

[tasks."wipe:lib"]
dir = "{{config_root}}/lib"
run = ["echo wiping", 'rm "$VICTIM"']

[tasks.deep]
depends = ["look", "wipe:*"]

[tasks.gated]
run = ["git diff --quiet", "git reset --hard"]

[tasks.looped]
run = "{% for name in [1] %}echo {{name}}{% endfor %}"
`;

testScripts(
  "mise",
  {
    "mise.toml": MISE,
    "mise-tasks/file/del.sh": '#!/bin/sh\n#MISE description="Deletes"\nrm "$1"\n',
    "mise-tasks/later": '#!/bin/sh\n#MISE depends=["fresh"]\necho done\n',
  },
  `mise run look ⇒ read-only
  mise run clean ⇒ understood
  mise run clean lib ⇒ mise.toml:11
  mise fresh ⇒ mise.toml:17
  cd lib && mise r look ::: f ⇒ mise.toml:17
  mise run deep ⇒ mise.toml:22
  mise run gated ⇒ understood
  mise run file:del b.txt ⇒ understood
  mise run file:del -- a.txt ⇒ mise-tasks/file/del.sh:3
  mise run later ⇒ mise.toml:17
  mise exec -- ls ⇒ read-only
  mise run looped ⇒ opaque
  mise run missing ⇒ opaque`,
);

const TASKFILE = `version: '3'
includes:
  lib: { taskfile: ./lib, dir: lib }
vars:
  ROOT: { sh: git rev-parse --show-toplevel }
tasks:
  default: ls
  clean:
    vars: { OUT: '{{.OUT | default "dist"}}' }
    cmds:
      - rm -rf {{.OUT}} {{.CLI_ARGS}}
  fresh:
    aliases: [f]
    cmds:
      - |
        echo wiping
        git -C {{.ROOT}} checkout -- .
  deep:
    deps: [default, fresh]
  passed:
    cmds:
      - task: clean
        vars: { OUT: lib }
  deferred:
    env: { VICTIM: a.txt }
    cmds:
      - defer: rm $VICTIM
      - echo done
  gated: [git diff --quiet, git reset --hard]
  elsewhere:
    platforms: [windows]
    cmd: rm a.txt
  looped:
    cmds:
      - { for: [x], cmd: 'echo {{.ITEM}}' }
  circle:
    deps: [circle]
`;

testScripts(
  "task",
  { "Taskfile.yml": TASKFILE, "lib/Taskfile.yml": "version: '3'\r\ntasks:\r\n  wipe:\r\n    cmd: rm a.txt\r\n" },
  `task ⇒ read-only
  task clean ⇒ understood
  task clean OUT=lib ⇒ Taskfile.yml:11
  task clean -- a.txt ⇒ Taskfile.yml:11
  task f ⇒ Taskfile.yml:17
  task deep ⇒ Taskfile.yml:17
  task passed ⇒ Taskfile.yml:11
  task deferred ⇒ Taskfile.yml:27
  task gated ⇒ understood
  task elsewhere ⇒ read-only
  task lib:wipe ⇒ lib/Taskfile.yml:4
  task -d lib wipe ⇒ lib/Taskfile.yml:4
  task looped ⇒ opaque
  task circle ⇒ opaque`,
);
