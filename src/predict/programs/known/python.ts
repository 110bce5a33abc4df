import { always, fixes, fixesWith, fixesWithout, type Habit, type KnownPrograms, READS, writes } from "./entry.ts";

const CODE = "*.{py,pyi,ipynb}";
const CACHES = "__pycache__ *.egg-info";
const TESTS = writes(
  `${CACHES} /.pytest_cache /.hypothesis /.tox /.nox /.benchmarks /.coverage /.coverage.* /coverage.{xml,json,lcov}
  /htmlcov __snapshots__ cassettes`,
);
const BUILT = writes(`${CACHES} /build /dist`);

const installing = (globs = ""): Habit => ({
  ...writes(`${CACHES} /.venv {uv,poetry,pdm,Pipfile}.lock ${globs}`),
  installsInto: ".venv",
});

const CONFIGURED = { values: "config= settings-path= exclude= extend-exclude=" };

export const PYTHON: KnownPrograms = {
  pip: {
    outputs: "t,target d,dest w,wheel-dir",
    uses: {
      "list|show|freeze|check|index|inspect|debug|help": READS,
      "install|uninstall": writes(`${CACHES} /build /.venv /venv`),
      "download|wheel": writes("/*.{whl,tar.gz}"),
    },
  },
  "uv poetry pdm pipenv": {
    manifest: "pyproject.toml",
    values: "p,python= package= group= extra=",
    folder: "C,project,directory",
    outputs: "o,output,output-file",
    uses: {
      "sync|install|lock|update|venv": installing(),
      "add|remove|uninstall": installing("/pyproject.toml /Pipfile"),
      "install *": installing("/Pipfile"),
      "pip install|uninstall|sync": installing("/build"),
      "pip list|show|freeze|check|tree|compile": READS,
      "tree|show|list|check|export|graph|help": READS,
      build: BUILT,
    },
  },
  pixi: {
    uses: {
      "list|tree|info|search": READS,
      "install|update|lock": writes("/.pixi /pixi.lock"),
      "add|remove|upgrade": writes("/.pixi /pixi.{lock,toml} /pyproject.toml"),
    },
  },
  "pytest py.test": always(TESTS, { outputs: "junitxml,junit-xml html" }),
  "unittest doctest compileall py_compile": always(writes(CACHES)),
  "tox nox": always(TESTS),
  coverage: { outputs: "o d,directory", uses: { "report|html|xml|json|lcov|combine|erase": TESTS } },
  "uvicorn gunicorn hypercorn http.server": always(writes(CACHES)),
  flask: { values: "A,app=", uses: { "run|routes": writes(CACHES) } },
  mkdocs: { outputs: "d,site-dir", uses: { "build|serve": writes("/site") } },

  ruff: {
    ...CONFIGURED,
    outputs: "o,output-file",
    uses: {
      "check|rule|linter|config|version": READS,
      "check --fix|--fix-only|--add-noqa": fixes(CODE),
      format: fixes(CODE),
      "format --check|--diff": READS,
    },
  },
  black: fixesWithout("--check|--diff", CODE, CONFIGURED),
  isort: fixesWithout("-c|--check|--check-only|--diff", CODE, CONFIGURED),
  pyupgrade: always(fixes(CODE)),
  "autopep8 autoflake yapf docformatter": fixesWith("-i|--in-place", CODE),
  "mypy pyright basedpyright pylint flake8 pyflakes pycodestyle pydocstyle vulture": always(READS, {
    outputs: "output-file junit-xml",
  }),
  bandit: always(READS, { outputs: "o,output" }),
  ty: { uses: { check: READS } },
};
