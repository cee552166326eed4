// Adapts mocha, in whichever process runs tests: its own, or a worker under `--parallel`.
//
// mocha loads all files into one tree of suites. Each file still gets a session of its own.
"use strict";

const { resolve } = require("node:path");
const { emit, claim } = require("./record.js");
const { FileSession, begin, isExcludedFile } = require("./session.js");

const given = process.argv.slice(2);

/** While this is set, any other run of mocha is a test's own doing, and its results are not the suite's. */
let isRunning = false;

/** The suites around a test, outermost first. @param {any} node @returns {any[]} */
const suitesOf = ({ parent }) => (parent ? [...suitesOf(parent), parent] : []);

/** @param {any} suite @returns {any[]} */
const testsOf = (suite) => [...suite.tests, ...suite.suites.flatMap(testsOf)];

/** The results of one call of `Mocha.run`. */
class MochaRun {
  /** @type {Map<string, FileSession>} */
  #sessions = new Map();
  /** @type {Map<any, import("./session.js").Test>} */
  #tests = new Map();
  /** The session of the file whose code is running. @type {FileSession | undefined} */
  #current;
  /**
   * The test that started last. It is over only when its `afterEach` hooks are.
   * @type {{ test: any, result: import("./session.js").Result } | undefined}
   */
  #open;
  #isListed = false;

  /** @param {any} mocha @param {any} runner */
  constructor(mocha, runner) {
    this.mocha = mocha;
    this.runner = runner;
  }

  /** @param {string | undefined} file With none, the file that was running stays the one. */
  #session(file) {
    if (!file && this.#current) return this.#current;
    const path = resolve(file ?? this.mocha.files[0] ?? "");
    const session = this.#sessions.get(path) ?? new FileSession("mocha", path, given);
    this.#sessions.set(path, session);
    if (session !== this.#current) this.#current?.pause();
    this.#current = session;
    return session;
  }

  /** A retry runs a copy of the test. @param {any} test */
  #listed(test) {
    return this.#tests.get(test.retriedTest?.() ?? test);
  }

  list() {
    if (this.#isListed) return;
    this.#isListed = true;
    for (const test of testsOf(this.mocha.suite)) this.#add(test);
  }

  /** @param {any} test */
  #add(test) {
    const { grep, invert } = this.mocha.options;
    const suites = suitesOf(test);
    const titles = [...suites.slice(1), test].map(({ title }) => title);
    const isFiltered = Boolean(grep) && test.fullTitle().search(grep) >= 0 === Boolean(invert);
    const listed = this.#session(test.file).list(titles, suites, isFiltered);
    this.#tests.set(test, listed);
    return listed;
  }

  /** Takes out the tests that are not wanted. mocha runs no hook of a suite that is left empty. @param {any} suite */
  #prune(suite) {
    suite.tests = suite.tests.filter((/** @type {any} */ test) => {
      const listed = this.#listed(test);
      // A dry run says that each test passed.
      return listed && this.#session(test.file).wants(listed) && !this.mocha.options.dryRun;
    });
    for (const inner of suite.suites) this.#prune(inner);
  }

  #close() {
    if (this.#open) this.#finish(this.#open.test, this.#open.result);
    this.#open = undefined;
  }

  /** @param {any} test @param {import("./session.js").Result} result */
  #finish(test, result) {
    const listed = this.#listed(test);
    if (listed) this.#session(test.file).finish(listed, result);
    else if (result.outcome === "failed") this.#session(test.file).fail(result.error);
  }

  /** @param {any} test @param {import("./session.js").Result} result */
  #settle(test, result) {
    if (this.#open?.test !== test) this.#finish(test, result);
    else if (this.#open && this.#open.result.outcome !== "failed") this.#open.result = result;
  }

  /** @param {any} test */
  #start(test) {
    this.#close();
    // A hook may add tests as the suite runs.
    const listed = this.#listed(test) ?? this.#add(test);
    this.#session(test.file).start(listed);
    this.#open = { test, result: { outcome: "notRun" } };
  }

  /** A hook's failure is that of the tests which it serves. @param {any} runnable @param {unknown} error */
  #fail(runnable, error) {
    /** @type {import("./session.js").Result} */
    const result = { outcome: "failed", error };
    if (runnable.type !== "hook") this.#settle(runnable, result);
    else if (runnable.title.startsWith('"before all"')) {
      for (const test of testsOf(runnable.parent)) this.#settle(test, result);
    } else if (this.#open && !runnable.title.startsWith('"after all"')) this.#settle(this.#open.test, result);
    else this.#session(runnable.file).fail(error);
  }

  listen() {
    const { runner } = this;
    runner.prependListener("start", () => {
      this.list();
      this.#prune(this.mocha.suite);
    });
    runner.on("suite", (/** @type {any} */ suite) => {
      this.#close();
      this.#session(suite.file).enter(suite);
    });
    runner.prependListener("suite end", (/** @type {any} */ suite) => {
      this.#close();
      this.#session(suite.file).leave(suite);
    });
    runner.on("test", (/** @type {any} */ test) => this.#start(test));
    runner.on("pass", (/** @type {any} */ test) => this.#settle(test, { outcome: "passed" }));
    runner.on("pending", (/** @type {any} */ test) => {
      if (this.#open?.test !== test) this.#close();
      this.#settle(test, { outcome: "skipped" });
    });
    runner.on("fail", (/** @type {any} */ runnable, /** @type {unknown} */ error) =>
      this.#fail(runnable, error),
    );
    runner.prependListener("end", () => {
      this.#close();
      for (const session of this.#sessions.values()) session.end();
      emit({ event: "end" });
      isRunning = false;
    });
  }
}

/** mocha stops at a file that does not load. @param {string} file @param {unknown} error */
function reportUnloadable(file, error) {
  const session = new FileSession("mocha", resolve(file), given);
  session.fail(error);
  session.end();
}

/** Has mocha load its files one by one, so that a failure is known to be that file's. @param {any} prototype */
function adaptLoading(prototype) {
  const { loadFilesAsync } = prototype;
  if (!loadFilesAsync) return;
  /** @this {any} */
  prototype.loadFilesAsync = async function (/** @type {unknown[]} */ ...parameters) {
    if (isRunning) return loadFilesAsync.apply(this, parameters);
    claim();
    const files = this.files.filter((/** @type {string} */ file) => !isExcludedFile(resolve(file)));
    for (const file of files) {
      this.files = [file];
      try {
        await loadFilesAsync.apply(this, parameters);
      } catch (error) {
        reportUnloadable(file, error);
        throw error;
      }
    }
    this.files = files;
  };
}

/** @param {any} Mocha The class, just loaded. */
function adapt({ prototype }) {
  adaptLoading(prototype);
  const { run } = prototype;
  prototype.run = function (/** @type {unknown[]} */ ...parameters) {
    // Under `--parallel`, the workers report for themselves.
    if (isRunning || (this.options.parallel && !this.isWorker)) return run.apply(this, parameters);
    isRunning = true;
    claim();
    const selecting = this.options.grep && given.length === 0 ? [`--grep ${this.options.grep}`] : given;
    begin("mocha", selecting);
    const runner = run.apply(this, parameters);
    const results = new MochaRun(this, runner);
    results.listen();
    // `.only` takes the other tests out of the tree, and they belong in the listing.
    const { filterOnly } = this.suite;
    this.suite.filterOnly = function () {
      results.list();
      return filterOnly.call(this);
    };
    return runner;
  };
}

module.exports = { adapt };
