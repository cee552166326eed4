// Adapts `node:test`, in the process that runs a file's tests.
//
// Its reporters hear of a test too late to tell whose a hit is, so this wraps the class of its tests,
// which an async hook can reach.
"use strict";

const { createHook } = require("node:async_hooks");
const { existsSync, realpathSync } = require("node:fs");
const { resolve } = require("node:path");
const { describeFailure } = require("./failure.js");
const { emit, claim, read, relative } = require("./record.js");
const { FileSession, noteSharedModules, wantsFile } = require("./session.js");

/** Node 20 reports a test that a filter left out as skipped, with one of these messages. */
const FILTERED = /^(test name does not match pattern|'only' option not set)$/;

/** @param {any} node */
const isSuite = (node) => node.constructor.name === "Suite";
/** @param {any} node */
const isTest = (node) => node.constructor.name === "Test" && node.parent;
/** @param {any} node */
const isFiltered = (node) => Boolean(node.filtered) || (node.skipped && FILTERED.test(node.message));
/** Outermost first, from the root. @param {any} node @returns {any[]} */
const ancestors = (node) => (node.parent ? [...ancestors(node.parent), node.parent] : []);
/** @param {any} error */
const causeOf = (error) => (error?.code === "ERR_TEST_FAILURE" ? (error.cause ?? error) : error);

/** @param {any} node @returns {import("./protocol.js").Outcome} */
function outcomeOf(node) {
  if (node.isTodo || node.expectFailure) return "expectedFailure";
  if (node.error) return "failed";
  return node.skipped ? "skipped" : "passed";
}

/** @param {any} prototype @param {string} name @param {(node: any) => void} listen */
function before(prototype, name, listen) {
  const own = prototype[name];
  prototype[name] = function (/** @type {unknown[]} */ ...parameters) {
    listen(this);
    return own.apply(this, parameters);
  };
}

/** The options of the command that choose tests. */
const selecting = () =>
  process.execArgv.filter((option) => /^--test-(\S*pattern=.|only|shard=.)/.test(option));

/**
 * Follows the tests of this process. Returns what lists them all at its end.
 * @param {(node: any) => FileSession} sessionOf Gives the session of the file that a test, suite or hook is in.
 * @param {(node: any) => boolean} standsForFile Node makes such a test for a file that failed, or that has none.
 */
function follow(sessionOf, standsForFile) {
  /** @type {any[]} */
  const nodes = [];
  /** @type {Map<any, import("./session.js").Test>} */
  const tests = new Map();
  const passedOver = new WeakSet();
  const finished = new WeakSet();

  /** @param {any} node @returns {import("./session.js").Test} */
  function testOf(node) {
    const around = ancestors(node);
    const groups = around.map((outer) => (isTest(outer) ? testOf(outer) : outer));
    const titles = [...around.slice(1), node].map(({ name }) => name);
    const test =
      tests.get(node) ?? sessionOf(node).list(titles, groups, isFiltered(node) && !/only/.test(node.message));
    tests.set(node, test);
    return test;
  }

  /** @param {any} node */
  function started(node) {
    if (node.hookType === "before" && !node.parentTest?.parent && node.parentTest)
      sessionOf(node).enter(node.parentTest);
    if (!isTest(node) || isFiltered(node) || standsForFile(node)) return;
    if (sessionOf(node).wants(testOf(node))) return sessionOf(node).start(testOf(node));
    passedOver.add(node);
    Object.assign(node, { fn: () => {}, skipped: true, expectedAssertions: undefined });
  }

  /** @param {any} node */
  function ended(node) {
    if (finished.has(node)) return;
    finished.add(node);
    if (isSuite(node)) {
      sessionOf(node).leave(node);
      if (node.error && node.error.failureType !== "subtestsFailed")
        sessionOf(node).fail(causeOf(node.error));
    } else if (isTest(node) && standsForFile(node)) {
      if (node.error) sessionOf(node).fail(causeOf(node.error));
    } else if (isTest(node) && !passedOver.has(node) && !isFiltered(node)) {
      const isCancelled = node.error?.failureType === "cancelledByParent" && node.parent.error;
      const error = causeOf(isCancelled ? node.parent.error : node.error);
      sessionOf(node).finish(testOf(node), { outcome: outcomeOf(node), error });
    }
  }

  const wrapped = new WeakSet();
  createHook({
    init(_id, type, _trigger, node) {
      if (type !== "Test") return;
      const prototype = Object.getPrototypeOf(node);
      // A script that calls `run()` has a test for each file, and each file reports for itself.
      if (node.constructor.name === "FileTest") return void delete process.env.VERDIFF_OWNER;
      nodes.push(node);
      if (wrapped.has(prototype)) return;
      wrapped.add(prototype);
      if (isSuite(node)) before(prototype, "run", (suite) => sessionOf(suite).enter(suite));
      if (node.constructor.name !== "Test") return;
      before(prototype, "run", started);
      before(prototype, "postRun", ended);
    },
  }).enable();

  return () => {
    const all = nodes.filter((node) => isTest(node) && !standsForFile(node));
    all.forEach(testOf);
    return {
      count: all.length,
      showsNarrowing: all.some((node) => isFiltered(node) && ancestors(node).some(isTest)),
    };
  };
}

/** For the process that starts one for each file. A file that is not wanted need not start Node to say so. */
function adaptParent() {
  const prototype = /** @type {any} */ (require("node:child_process").ChildProcess.prototype);
  const { spawn } = prototype;
  prototype.spawn = function (/** @type {{ file: string, args: string[], envPairs: string[] }} */ options) {
    const path = resolve(options.args.at(-1) ?? "");
    const runsAFile =
      options.envPairs.some((pair) => pair.startsWith("NODE_TEST_CONTEXT=")) && existsSync(path);
    const isPassedOver = runsAFile && !wantsFile(realpathSync(path));
    return spawn.call(
      this,
      isPassedOver ? { ...options, file: "/bin/sh", args: ["sh", "-c", ":"] } : options,
    );
  };
}

/** For a process that runs one file. @param {string} path @param {boolean} isUnderRunner `node --test` started it. */
function adaptFile(path, isUnderRunner) {
  if (isUnderRunner && !wantsFile(path)) process.exit(0);
  /** @type {FileSession | undefined} */
  let opened;
  /** @type {unknown} */
  let uncaught;

  function session() {
    claim();
    opened ??= new FileSession("node:test", path, selecting());
    return opened;
  }
  const listAll = follow(session, () => false);

  // To `node --test`, a file that defines no test is one itself. A helper asserts nothing, and is not.
  const text = isUnderRunner ? read(path) : "";
  const isScript = /\bassert\b/.test(text) && !/node:test|\bexports?\b|\b(test|it|describe)\(/.test(text);
  const script = isScript ? session().list(["(file)"], []) : undefined;
  if (isUnderRunner) session();
  if (script) session().start(script);

  process.on("uncaughtExceptionMonitor", (error) => (uncaught ??= error));
  process.on("exit", (code) => {
    const { count, showsNarrowing } = listAll();
    if (!opened && count === 0) {
      const file = relative(path);
      if (uncaught && file) emit({ event: "uncaught", file, failure: describeFailure(uncaught) });
      return;
    }
    const error = uncaught ?? `The file's process exited with code ${code}.`;
    if (script) session().finish(script, code === 0 ? { outcome: "passed" } : { outcome: "failed", error });
    else if (code !== 0 && !session().hasFailure) session().fail(error);
    session().end(showsNarrowing);
  });
}

/** For `--test-isolation=none`, under which one process runs every file. */
function adaptSharedProcess() {
  noteSharedModules();
  claim();
  /** @type {Map<string, FileSession>} */
  const sessions = new Map();
  const standsForFile = (/** @type {any} */ node) =>
    !node.parent?.parent && node.loc?.file === resolve(node.name);

  /** @param {any} node */
  function sessionOf(node) {
    const path = standsForFile(node) ? node.loc.file : resolve(node.entryFile ?? node.loc.file);
    const session = sessions.get(path) ?? new FileSession("node:test", path, selecting());
    sessions.set(path, session);
    return session;
  }
  const listAll = follow(sessionOf, standsForFile);
  process.on("exit", () => {
    const { showsNarrowing } = listAll();
    for (const session of sessions.values()) session.end(showsNarrowing);
  });
}

module.exports = { adaptFile, adaptParent, adaptSharedProcess };
