// Adapts vitest: its command line, in the main process, and the runner object in each worker.
"use strict";

const { plan, testPlan, emit, claim, read } = require("./record.js");
const {
  FileSession,
  begin,
  calls,
  dropOptions,
  noteSharedModules,
  trail,
  wantsFile,
} = require("./session.js");

/** Vite bundles its settings beside the packages, and elsewhere only if that is forbidden. Read-only is as good. */
function excuseReadOnlyPackages() {
  const { promises } = /** @type {any} */ (require("node:fs"));
  const { mkdir } = promises;
  promises.mkdir = (/** @type {unknown} */ path, /** @type {unknown} */ options) => {
    const made = mkdir(path, options);
    if (!String(path).includes("/node_modules/.vite-temp")) return made;
    const forbid = (/** @type {Error} */ error) => Promise.reject(Object.assign(error, { code: "EACCES" }));
    return made.then(() => promises.access(path, promises.constants.W_OK)).catch(forbid);
  };
}

function prepare() {
  excuseReadOnlyPackages();
  const given = process.argv.slice(2);
  begin("vitest", given);
  process.on("exit", () => emit({ event: "end" }));
  if (testPlan.listOnly) dropOptions(/^related$/, /^--(shard|changed)(=|$)/);
  // Coverage would measure the probes. And a snapshot that is rewritten to fit can never fail.
  dropOptions(/^(--coverage|-u|--update|-w|--watch|--run|--passWithNoTests)$/, /^--coverage[.=]/);
  const files = Object.keys(testPlan.only ?? {}).map((file) => `${plan.root}/${file}`);
  // With no filter at all, every file would be started only to be passed over.
  if (testPlan.only) process.argv.push("--passWithNoTests", ...files, `${plan.root}/.no-such-file`);
  else if (given.includes("--passWithNoTests")) process.argv.push("--passWithNoTests");
  process.argv.push("--run", "--coverage.enabled=false");
}

/** The suites around a task, outermost first. @param {any} task @returns {any[]} */
function suitesOf({ suite }) {
  return suite && !suite.filepath ? [...suitesOf(suite), suite] : [];
}

/** @param {any} task */
const isOff = (task) => task.mode === "skip" || task.mode === "todo";

/**
 * When a suite's set-up fails, vitest calls its tests skipped. They get the suite's result here.
 * @param {any} task
 * @param {any[]} suites The suites around the task.
 */
function resultOf({ result }, suites) {
  if (result?.state !== "skip" || result.pending) return result ?? {};
  return suites.find((suite) => suite.result?.errors?.length)?.result ?? result;
}

/** What vitest called its hooks before version 1. @type {Record<string, string>} */
const OLD_NAMES = {
  onBeforeRunTask: "onBeforeRunTest",
  onBeforeTryTask: "onBeforeTryTest",
  onAfterRunTask: "onAfterRunTest",
  onAfterRunFiles: "onAfterRun",
};

/** @param {any} runner */
function adaptRunner(runner) {
  /** @type {Map<string, FileSession>} */
  const sessions = new Map();
  /** @type {Map<any, { test: import("./session.js").Test, session: FileSession }>} */
  const unfinished = new Map();
  const declaredOff = new WeakSet();
  const started = new Set();
  /** @type {any[]} */
  let collected = [];
  const { config } = runner;
  if ((config.poolOptions?.[config.pool]?.isolate ?? config.isolate) === false) noteSharedModules();
  if (config.snapshotOptions?.updateSnapshot === "all") config.snapshotOptions.updateSnapshot = "new";

  /** @param {string} name @param {(...parameters: any[]) => unknown} listen */
  function after(name, listen) {
    if (name in OLD_NAMES) after(OLD_NAMES[name], listen);
    const own = runner[name];
    runner[name] = function (/** @type {unknown[]} */ ...parameters) {
      const result = own?.apply(this, parameters);
      const awaited = listen(...parameters);
      return awaited ? Promise.all([result, awaited]) : result;
    };
  }

  /** @param {any} suite @param {any[]} groups @param {FileSession} session @param {boolean} mayFilter */
  function collect(suite, groups, session, mayFilter) {
    for (const task of suite.tasks) {
      if (task.tasks) {
        collect(task, [...groups, task], session, mayFilter);
        continue;
      }
      const titles = [...groups.slice(1), task].map(({ name }) => name);
      const test = session.list(titles, groups, config.testNamePattern?.test(titles.join(" ")) === false);
      const isSkipped = isOff(task) || groups.some(isOff);
      if (!session.wants(test)) task.mode = "skip";
      else if (!isSkipped) unfinished.set(task, { test, session });
      else if (declaredOff.has(task) || !mayFilter) session.finish(test, { outcome: "skipped" });
    }
    if (suite.tasks.length > 0 && suite.tasks.every(isOff)) suite.mode = "skip";
  }

  /** @param {any} task */
  function finish(task) {
    const { test, session } = unfinished.get(task) ?? {};
    if (!test || !session) return;
    unfinished.delete(task);
    started.delete(task);
    const { state, errors } = resultOf(task, test.groups);
    /** @type {Record<string, import("./session.js").Outcome>} */
    const outcomes = { pass: task.fails ? "expectedFailure" : "passed", fail: "failed", skip: "skipped" };
    session.finish(test, {
      outcome: outcomes[state] ?? "notRun",
      error: state === "fail" ? errors?.[0] : undefined,
    });
  }

  /** No hook tells of a test that skipped itself. */
  const sweep = () => [...started].filter((task) => task.result?.state === "skip").forEach(finish);

  /** @param {any} suite @returns {unknown[]} */
  const errorsOf = (suite) =>
    suite.tasks ? [...(suite.result?.errors ?? []), ...suite.tasks.flatMap(errorsOf)] : [];

  const { importFile } = runner;
  runner.importFile = function (/** @type {string} */ path, /** @type {string} */ source) {
    if (source !== "collect" || wantsFile(path)) return importFile.call(this, path, source);
    config.passWithNoTests = true;
  };
  after("onBeforeCollect", (paths) => {
    for (const path of paths) {
      sessions.set(path, new FileSession("vitest", path));
      // Vite reads such an import as text, in another process.
      if (trail && /[?&"']raw\b/.test(read(path))) trail.noteOpaque();
    }
  });
  // This is the last moment at which a test's own `skip` can be told from a filter's.
  const { extendTaskContext } = runner;
  runner.extendTaskContext = function (/** @type {any} */ context) {
    if ([context.task, ...suitesOf(context.task)].some(isOff)) declaredOff.add(context.task);
    return extendTaskContext?.call(this, context) ?? context;
  };
  after("onCollected", (files) => {
    collected = files;
    for (const file of files) {
      const session = sessions.get(file.filepath);
      const mayFilter = !plan.plain || config.testNamePattern || /\.only\b|\bonly:/.test(read(file.filepath));
      if (session) collect(file, [file], session, mayFilter);
    }
  });
  after("onBeforeRunSuite", (suite) => {
    sweep();
    sessions.get((suite.file ?? suite).filepath)?.enter(suite);
  });
  after("onAfterRunSuite", (suite) => {
    sweep();
    sessions.get((suite.file ?? suite).filepath)?.leave(suite);
  });
  after("onBeforeRunTask", (task) => {
    sweep();
    const entry = unfinished.get(task);
    if (!entry || task.result?.state === "fail") return;
    if (isOff(task)) return void unfinished.delete(task);
    started.add(task);
    entry.session.start(entry.test);
  });
  after("onBeforeTryTask", (task, { retry = 0 } = {}) => {
    const entry = unfinished.get(task);
    if (!entry || retry === 0) return;
    // The try before this one failed, so what it executed has no witness.
    entry.session.finish(entry.test, { outcome: "notRun" });
    entry.session.start(entry.test);
  });
  after("onAfterRunTask", finish);
  after("onAfterRunFiles", (files = collected) => {
    [...unfinished.keys()].forEach(finish);
    for (const file of files) {
      const session = sessions.get(file.filepath);
      const [error] = errorsOf(file);
      if (error && !session?.hasFailure) session?.fail(error);
      session?.end();
    }
    return calls?.conclude();
  });
}

/**
 * Vitest's modules cannot be wrapped from outside, and adding a set-up file would mean rewriting each
 * project's settings. But vitest gives each new runner an `onTaskUpdate`, which a setter can see.
 * @param {object} prototype A realm's `Object.prototype`.
 */
function awaitRunner(prototype) {
  Object.defineProperty(prototype, "onTaskUpdate", {
    configurable: true,
    set(value) {
      Object.defineProperty(this, "onTaskUpdate", {
        value,
        writable: true,
        enumerable: true,
        configurable: true,
      });
      if (typeof this.importFile === "function") adaptRunner(this);
    },
  });
}

function adaptWorker() {
  claim((context) => awaitRunner(require("node:vm").runInContext("Object.prototype", context)));
  awaitRunner(Object.prototype);
}

module.exports = { prepare, adaptWorker };
