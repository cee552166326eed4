// What all runner adapters share: which tests to run, and whose each hit is.
"use strict";

const { relative: pathFrom } = require("node:path");
const { describeFailure } = require("./failure.js");
const { ID, plan, testPlan, emit, seconds, drain, noteTest, outside, read } = require("./record.js");

/** Absent unless the run is a comparison. */
const calls = plan.recordsCalls ? require("./calls/index.js") : undefined;

/** Absent unless tests are to be followed. */
const trail = testPlan.follow ? require("./trail.js") : undefined;
/** Whether each file of tests gets the project's modules afresh. */
let isolatesFiles = true;

function noteSharedModules() {
  isolatesFiles = false;
}

const LANGUAGE = "JavaScript";

/**
 * @typedef {import("./protocol.js").Outcome} Outcome
 * @typedef {{ outcome: Outcome, error?: any }} Result
 * @typedef {object} Test
 * @property {string | null} name Null stands for the whole file.
 * @property {string | null} row Tells apart tests of one name.
 * @property {object[]} groups The groups around it, whose set-up is part of it.
 * @typedef {{ test: Test, hits: Set<number>, started: number, seconds: number, result?: Result }} Attempt
 */

const exclusions = testPlan.exclude.map((glob) => {
  const pattern = glob
    .replace(/[\\^$.+()[\]{}|]/g, "\\$&")
    .replace(/\*+/g, ".*")
    .replace(/\?/g, ".");
  return new RegExp(`^${pattern}$`, "s");
});

/** @param {string} path */
const projectPath = (path) => pathFrom(plan.root, path);

/** @param {string} path */
const isExcludedFile = (path) => exclusions.some((pattern) => pattern.test(projectPath(path)));

/** @param {string} path */
function wantsFile(path) {
  return (testPlan.only === null || projectPath(path) in testPlan.only) && !isExcludedFile(path);
}

/** @param {string} runner @param {string[]} words How the runner was started. */
function begin(runner, words = []) {
  const given = words.filter((word) => !["run", "--test"].includes(word));
  const signals = given.length > 0 ? [`${runner} was given \`${given.join(" ")}\``] : [];
  const grain = isolatesFiles && runner !== "mocha" ? "file" : null;
  emit({
    event: "begin",
    language: LANGUAGE,
    runner,
    signals,
    needed: {},
    added: {},
    noTestsCode: null,
    grain,
  });
}

/** Takes options out of the command line. @param {RegExp} flags @param {RegExp} withValue */
function dropOptions(flags, withValue) {
  const takesNext = (/** @type {string} */ word) => withValue.test(word) && !word.includes("=");
  const kept = process.argv.filter(
    (word, at, all) =>
      at < 2 ||
      !(flags.test(word) || withValue.test(word) || (takesNext(all[at - 1]) && !word.startsWith("-"))),
  );
  process.argv.splice(0, Infinity, ...kept);
}

/** What each group's set-up ran. Under mocha, a group may span files. @type {WeakMap<object, number[]>} */
const setUpHits = new WeakMap();

/** The tests of one file, from its loading to its end. */
class FileSession {
  /** @type {Test[]} */
  #listed = [];
  #leftOut = 0;
  /** @type {Map<string, number>} */
  #rows = new Map();
  /** @type {Map<Test, Attempt>} */
  #running = new Map();
  /** Attempts that overlap. The first has its `start` written, so that a crash shows. @type {Attempt[]} */
  #batch = [];
  /** @type {{ hits: number[], among: Attempt[] }[]} */
  #shared = [];
  /** The group whose set-up is running. @type {object | undefined} */
  #preparing;
  /** @type {Attempt | undefined} */
  #last;
  /** @type {string[] | undefined} */
  #asked;
  hasFailure = false;

  /** @param {string} runner @param {string} path @param {string[]} [words] */
  constructor(runner, path, words) {
    this.path = path;
    this.file = projectPath(path);
    process.env.VERDIFF_OWNER = ID;
    begin(runner, words);
    trail?.follow(this.file);
  }

  /** Adds a test to the file's listing. @param {string[]} titles @param {object[]} groups */
  list(titles, groups, isFilteredByName = false) {
    const name = titles.join(" > ");
    const row = this.#rows.get(name) ?? 0;
    this.#rows.set(name, row + 1);
    const test = { name, row: row > 0 ? String(row) : null, groups };
    const isTrusted = isFilteredByName && testPlan.trustConfigured && (plan.plain || testPlan.listOnly);
    if (isTrusted || this.#isExcluded(test)) this.#leftOut += 1;
    else this.#listed.push(test);
    return test;
  }

  /** @param {Test} test */
  #isExcluded({ name }) {
    return exclusions.some((pattern) => pattern.test(`${this.file}::${name}`));
  }

  /** A subtest runs only inside its parent, and a parent passes only with its subtests. @param {Test} test */
  wants(test) {
    if (testPlan.listOnly || !wantsFile(this.path) || this.#isExcluded(test)) return false;
    const isKin = (/** @type {string} */ name) =>
      name === test.name || name.startsWith(`${test.name} > `) || test.name?.startsWith(`${name} > `);
    return testPlan.only?.[this.file]?.some(isKin) ?? true;
  }

  /** Gives the hits since the last call to whatever was running. */
  #account() {
    const hits = drain();
    const running = [...this.#running.values()];
    const among = running.filter((outer) => !running.some((inner) => inner.test.groups.includes(outer.test)));
    if (hits.length === 0) return;
    if (among.length > 0) {
      this.#shared.push({ hits, among });
      return;
    }
    if (this.#preparing) {
      const earlier = setUpHits.get(this.#preparing) ?? [];
      setUpHits.set(this.#preparing, [...earlier, ...hits]);
    }
    outside(hits);
  }

  /** @param {object} group */
  enter(group) {
    this.#account();
    this.#preparing = group;
  }

  /** What ran since the group's last test is that test's tear-down. @param {object} group */
  leave(group) {
    const last = this.#last;
    if (this.#running.size === 0 && !this.#preparing && last?.test.groups.includes(group)) {
      const hits = drain();
      if (hits.length > 0) this.#report({ ...last, hits: new Set(hits) });
    }
    this.pause();
  }

  /** What runs from now on is no group's set-up. */
  pause() {
    this.#account();
    this.#preparing = undefined;
  }

  /** @param {Test} test */
  start(test) {
    if (this.#running.has(test)) return;
    this.pause();
    const hits = new Set(test.groups.flatMap((group) => setUpHits.get(group) ?? []));
    const attempt = { test, hits, started: seconds(), seconds: 0 };
    if (this.#batch.length === 0) this.#announce(test);
    noteTest(this.path, test.name?.split(" > ") ?? []);
    calls?.beginTest(this.file, test);
    this.#batch.push(attempt);
    this.#running.set(test, attempt);
  }

  /** Also for a test that never started. @param {Test} test @param {Result} result */
  finish(test, result) {
    const attempt = this.#running.get(test);
    this.hasFailure ||= result.outcome === "failed";
    if (!attempt) {
      if (result.outcome !== "notRun")
        this.#report({ test, hits: new Set(), started: 0, seconds: 0, result });
      return;
    }
    this.#account();
    Object.assign(attempt, { result, seconds: seconds() - attempt.started });
    this.#running.delete(test);
    calls?.endTest(test);
    if (this.#running.size > 0) return;
    this.#creditSharedHits();
    const [announced, ...others] = this.#batch.splice(0);
    this.#conclude(announced);
    for (const other of others) this.#report(other);
    this.#last = attempt;
  }

  /** Any of the tests that were running may have made a hit, so it counts only if all of them passed. */
  #creditSharedHits() {
    for (const { hits, among } of this.#shared.splice(0)) {
      if (among.length > 1 && among.some((attempt) => attempt.result?.outcome !== "passed")) {
        outside(hits);
        continue;
      }
      for (const attempt of among) {
        for (const hit of hits) attempt.hits.add(hit);
      }
    }
  }

  /** Reports a failure that is no one test's. @param {unknown} error */
  fail(error) {
    const outcome = this.#listed.length > 0 ? "failed" : "uncollectable";
    this.finish({ name: null, row: null, groups: [] }, { outcome, error });
  }

  /** @param {Test} test */
  #announce({ name, row }) {
    const id = name === null ? this.file : `${this.file}::${name}`;
    emit({ event: "start", id, file: this.file, name, row, kind: "written" });
  }

  /** Writes both the start and the finish of an attempt. @param {Attempt} attempt */
  #report(attempt) {
    this.#announce(attempt.test);
    this.#conclude(attempt);
  }

  /** Writes the finish of the attempt that was last announced. @param {Attempt} attempt */
  #conclude({ hits, seconds, result }) {
    const { outcome = "notRun", error } = result ?? {};
    const hasFailed = outcome === "failed" || outcome === "uncollectable";
    emit({
      event: "finish",
      outcome,
      seconds,
      failure: hasFailed ? describeFailure(error) : null,
      hits: [...hits],
      asked: outcome === "skipped" || outcome === "failed" ? this.#droppedVariables() : [],
    });
  }

  /** The variables that the sandbox dropped and the file names. */
  #droppedVariables() {
    if (!this.#asked) {
      const named = plan.dropped.length > 0 ? read(this.path).matchAll(/\benv(?:\.|\[["'])(\w+)/g) : [];
      this.#asked = [...named].map(([, name]) => name).filter((name) => plan.dropped.includes(name));
    }
    return this.#asked;
  }

  /** @param {boolean} [showsNarrowing] The listing has tests that only running could find, and they did not run. */
  end(showsNarrowing = false) {
    this.#account();
    const whole = testPlan.only === null && (testPlan.listOnly || plan.plain || showsNarrowing);
    const tests = this.#listed.map(({ name, row }) => ({ file: this.file, name, row }));
    emit({ event: "found", language: LANGUAGE, tests, whole, leftOut: this.#leftOut });
    emit({ event: "end" });
    trail?.follow();
    delete process.env.VERDIFF_OWNER;
  }
}

module.exports = {
  FileSession,
  begin,
  calls,
  dropOptions,
  isExcludedFile,
  noteSharedModules,
  trail,
  wantsFile,
};
