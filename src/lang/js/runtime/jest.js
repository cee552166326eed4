// Adapts jest: its file runner, in the main process, and jest-circus, wherever a file's tests run.
"use strict";

const { ID, plan, testPlan, emit, claim } = require("./record.js");
const { FileSession, begin, calls, dropOptions, trail, wantsFile } = require("./session.js");

const RETRY_TIMES = Symbol.for("RETRY_TIMES");
const given = process.argv.slice(2);

/** Probes add branches that no test takes, and a part of the suite covers less than the whole. */
const distortsCoverage = plan.slots > 1 || testPlan.only || testPlan.listOnly;

function prepare() {
  dropOptions(/^--watch(All)?$/, /^$/);
  // Measuring the probes can double a run's time. The reports are still written, for what the command does next.
  if (distortsCoverage) {
    const end = process.argv.includes("--") ? process.argv.indexOf("--") : process.argv.length;
    process.argv.splice(end, 0, "--coveragePathIgnorePatterns=.");
  }
  if (testPlan.listOnly) {
    const byHistory = /^(-o|-f|--(only-?[cC]hanged|onlyFailures|lastCommit|changedFilesWithAncestor))$/;
    dropOptions(byHistory, /^--(shard|changedSince|findRelatedTests)(=|$)/);
  }
}

/** @param {any} Runner */
function adaptRunner(Runner) {
  const { runTests } = Runner.prototype;
  Runner.prototype.runTests = async function (
    /** @type {{ path: string }[]} */ files,
    /** @type {unknown[]} */ ...rest
  ) {
    begin("jest", given);
    // A file can fail before jest-circus sees it: in `setupFiles`, or with its worker.
    const stop = this.on("test-file-failure", (/** @type {any[]} */ [file, error]) => {
      const session = new FileSession("jest", file.path);
      session.fail(error.message ? error : error.stack);
      session.end();
    });
    try {
      return await runTests.call(
        this,
        files.filter((file) => wantsFile(file.path)),
        ...rest,
      );
    } finally {
      stop();
      emit({ event: "end" });
    }
  };
}

/** The blocks around a test, outermost first. @param {any} test @returns {any[]} */
const blocksOf = (test) => (test.parent ? [...blocksOf(test.parent), test.parent] : []);

/** @param {any} block @returns {any[]} */
const testsOf = (block) =>
  block.children.flatMap((/** @type {any} */ child) => (child.children ? testsOf(child) : [child]));

/** @param {any} test */
function firstError({ errors: [first] }) {
  return Array.isArray(first) ? (first[0] ?? first[1]) : first;
}

/** @param {FileSession} session @param {any} global */
function listener(session, global) {
  /** @type {Map<any, import("./session.js").Test>} */
  const tests = new Map();
  const declaredOff = new Set();

  /** @param {any} state */
  function collect(state) {
    for (const entry of testsOf(state.rootDescribeBlock)) {
      const blocks = blocksOf(entry);
      const titles = [...blocks.slice(1), entry].map(({ name }) => name);
      const test = session.list(titles, blocks, state.testNamePattern?.test(titles.join(" ")) === false);
      tests.set(entry, test);
      if (!session.wants(test)) entry.mode = "skip";
      else if ([...blocks, entry].some(({ mode }) => mode === "skip" || mode === "todo"))
        declaredOff.add(entry);
      // Jest 29 starts concurrent tests long before it says so.
      const { fn } = entry;
      if (entry.concurrent && fn.length === 0) {
        entry.fn = () => {
          session.start(test);
          return fn();
        };
      }
    }
  }

  return (/** @type {any} */ event, /** @type {any} */ state) => {
    const test = tests.get(event.test);
    if (event.name === "run_start") collect(state);
    else if (event.name === "run_describe_start") session.enter(event.describeBlock);
    else if (event.name === "run_describe_finish") session.leave(event.describeBlock);
    else if (event.name === "run_finish") {
      for (const [entry, listed] of tests) {
        if (entry.errors.length > 0) session.finish(listed, { outcome: "failed", error: firstError(entry) });
      }
      if (state.unhandledErrors.length > 0) session.fail(state.unhandledErrors[0]);
    } else if (!test) return;
    else if (event.name === "test_start") session.start(test);
    else if (event.name === "test_skip" || event.name === "test_todo") {
      session.finish(test, { outcome: declaredOff.has(event.test) ? "skipped" : "notRun" });
    } else if (event.name === "test_done") {
      // If no retry follows after all, the end of the run reports the failure.
      const failure = event.test.invocations <= Number(global[RETRY_TIMES]) ? "notRun" : "failed";
      const success = event.test.failing ? "expectedFailure" : "passed";
      session.finish(test, {
        outcome: event.test.errors.length > 0 ? failure : success,
        error: firstError(event.test),
      });
    }
  };
}

/** Wraps what jest calls its test runner. @param {(...parameters: any[]) => Promise<unknown>} run */
function adaptCircus(run) {
  return async (/** @type {any[]} */ ...[globalConfig, config, environment, runtime, path, ...rest]) => {
    const session = new FileSession("jest", path);
    // ts-jest checks a file against the types that are inferred for whatever it imports.
    if (/\.[cm]?tsx?$/.test(path) && JSON.stringify(config.transform).includes("ts-jest"))
      trail?.noteOpaque();
    environment.global.process.env.VERDIFF_OWNER = ID;
    const own = environment.handleTestEvent?.bind(environment);
    const listen = listener(session, environment.global);
    environment.handleTestEvent = async (/** @type {any} */ event, /** @type {any} */ state) => {
      // Some events are not awaited, so the project's handler must be called at once.
      const handled = own?.(event, state);
      if (handled) await handled;
      listen(event, state);
    };
    // A snapshot that is rewritten to fit can never fail.
    const settings =
      globalConfig.updateSnapshot === "all" ? { ...globalConfig, updateSnapshot: "new" } : globalConfig;
    try {
      return await run(settings, config, environment, runtime, path, ...rest);
    } finally {
      if (calls) await calls.conclude();
      session.end();
    }
  };
}

/** Returns what one of jest's modules, just loaded, is to export. @param {NodeJS.Module} module */
function adapt({ filename, exports }) {
  if (filename.includes("/jest-runner/build/")) claim(() => {});
  if (filename.endsWith("/jest-runner/build/index.js")) adaptRunner(exports.default);
  if (/\/jest-circus\/(build\/)?runner\.js$/.test(filename)) return adaptCircus(exports.default ?? exports);
  if (filename.endsWith("/@jest/reporters/build/index.js") && distortsCoverage) {
    exports.CoverageReporter.prototype._checkThreshold = () => {};
  }
  return exports;
}

module.exports = { prepare, adapt };
