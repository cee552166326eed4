// Reads the run's plan, and writes its evidence: events, and the map that probes mark.
//
// A process that runs tests claims the map and empties it between them. Any other process writes each
// hit out at once, since it may be killed: to the test runner that started it, or else as an event.
"use strict";

const fs = require("node:fs");
const { threadId } = require("node:worker_threads");
const { isUnexpectedCrash, textOfTest } = require("./crashes.js");

// Tests replace all of these with fakes.
const { openSync, readSync, writeSync, readFileSync } = fs;
const { stringify } = JSON;
const { bigint: nanoseconds } = process.hrtime;
const { now } = Date;

/** A process that outlives a test reports a site again after this long, for the tests that follow. */
const REPEAT_MILLISECONDS = 5;
/** A mutant's loops are broken off once they have gone round this often, and for this long. */
const MOST_TICKS = 2e6;
const MOST_LOOPING_SECONDS = 1;

const RUN = process.env.VERDIFF_RUN;
const ID = `${process.pid}-${threadId}`;
/** Set if a test started this process, however indirectly. */
const owner = process.env.VERDIFF_OWNER;

/** @type {import("./protocol.js").Plan} */
const plan = JSON.parse(readFileSync(`${RUN}/plan/js.json`, "utf8"));
/** @type {import("./protocol.js").TestPlan} */
const testPlan = JSON.parse(readFileSync(`${RUN}/plan/tests.json`, "utf8"));

/** @type {Map<string, number>} */
const descriptors = new Map();

/** @param {string} name */
function descriptor(name) {
  const known = descriptors.get(name) ?? openSync(`${RUN}/out/${name}`, "a+");
  descriptors.set(name, known);
  return known;
}

/** @param {string} name @param {string} line */
function append(name, line) {
  const bytes = Buffer.from(`${line}\n`);
  for (let done = 0; done < bytes.length; ) done += writeSync(descriptor(name), bytes, done);
}

/** Half of a surrogate pair is valid in a test's name, and not in the reader's JSON. */
const wellFormed = (/** @type {string} */ _, /** @type {unknown} */ value) =>
  typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\uFFFD") : value;

/** @param {import("./protocol.js").Event} event */
function emit(event) {
  const line = stringify(event);
  append(`events-js-${ID}`, line.includes("\\ud") ? stringify(event, wellFormed) : line);
}

const seconds = () => Number(nanoseconds()) / 1e9;

const map = new Uint8Array(plan.slots);
let isClaimed = false;
/** @type {number[]} */
const reported = [];

const reporter = new Proxy(map, {
  get: (_, key) => Reflect.get(map, key),
  set(_, key, value) {
    const slot = Number(key);
    if (isClaimed || Number.isNaN(slot)) return Reflect.set(map, key, value);
    const time = owner ? now() : 0;
    if (!(time - reported[slot] < REPEAT_MILLISECONDS)) {
      reported[slot] = time;
      if (owner) append(`children-${owner}`, String(slot));
      else emit({ event: "outside", hits: [slot], asked: [] });
    }
    return true;
  },
});

/** The values that hit each kind of probe. @type {Record<string, (value: unknown) => boolean>} */
const WANTED = {
  truthy: (value) => Boolean(value),
  falsy: (value) => !value,
  notFalse: (value) => value !== false,
  notTrue: (value) => value !== true,
  present: (value) => value !== null && value !== undefined,
  missing: (value) => value === null || value === undefined,
};

/** A probe shows a value by assigning it to a key with its kind and slot, such as `truthy_12`. */
const tap = new Proxy(
  {},
  {
    set(_, key, value) {
      const [kind, slot] = String(key).split("_");
      if (WANTED[kind](value)) reporter[Number(slot)] = 1;
      return true;
    },
  },
);

/** Gives the text of the test that started last. */
let readTest = () => "";

/** Says which test starts, since what it expects is no crash. @param {string} path @param {string[]} titles */
function noteTest(path, titles) {
  /** @type {string | undefined} */
  let text;
  readTest = () => (text ??= textOfTest(readFileSync(path, "utf8"), titles));
}

/**
 * Marks how the statement under way ended, as control leaves the code around it.
 * @param {{ completed: number[], crashed: number[] } | null | undefined} statement
 * @param {unknown} [error] What was thrown, if anything.
 */
function settle(statement, error) {
  if (!statement) return;
  let slots = statement.crashed;
  try {
    if (!isUnexpectedCrash(error, readTest)) slots = statement.completed;
  } catch {
    // The code's own error must be the one that goes on. In doubt, the statement has no witness.
  }
  for (const slot of slots) reporter[slot] = 1;
}

let ticks = 0;
let loopingSince = 0;

function tick() {
  if (++ticks === MOST_TICKS) loopingSince = seconds();
  if (ticks > MOST_TICKS && (ticks > 10 * MOST_TICKS || seconds() - loopingSince > MOST_LOOPING_SECONDS)) {
    ticks = 0;
    throw new RangeError("the mutant loops without end");
  }
}

/**
 * Makes a value wrong but keeps its type where it can, so that an assertion fails sooner than the code.
 * @param {unknown} value
 */
function altered(value) {
  if (typeof value === "number") return value + 1;
  if (typeof value === "string") return `${value}X`;
  if (typeof value === "boolean" || value === null || value === undefined) return !value;
  return Array.isArray(value) && value.length > 0 ? value.slice(0, -1) : undefined;
}

/** Gives a realm's code what its probes need. @param {object} global */
function expose(global) {
  Reflect.defineProperty(global, "__verdiff__", { value: isClaimed ? map : reporter, configurable: true });
  Reflect.defineProperty(global, "__verdiff_tap__", { value: tap, configurable: true });
  Reflect.defineProperty(global, "__verdiff_settle__", { value: settle, configurable: true });
  if (plan.recordsCalls) require("./calls/index.js").expose(global);
  if (!plan.mutated) return;
  Reflect.defineProperty(global, "__verdiff_tick__", { value: tick, configurable: true });
  Reflect.defineProperty(global, "__verdiff_altered__", { value: altered, configurable: true });
}

const chunk = Buffer.alloc(1 << 14);
let childrenRead = 0;

/** The probes that were hit since the last call, here or in a process that a test started. */
function drain() {
  for (;;) {
    const size = readSync(descriptor(`children-${ID}`), chunk, 0, chunk.length, childrenRead);
    const lines = chunk.toString("latin1", 0, size).split("\n").slice(0, -1);
    if (lines.length === 0) break;
    for (const line of lines) {
      childrenRead += line.length + 1;
      map[Number(line)] = 1;
    }
  }
  const hits = [];
  for (let slot = map.indexOf(1); slot >= 0; slot = map.indexOf(1, slot + 1)) {
    map[slot] = 0;
    hits.push(slot);
  }
  ticks = 0;
  return hits;
}

/** @param {number[]} hits */
function outside(hits) {
  if (hits.length > 0) emit({ event: "outside", hits, asked: [] });
}

/** Makes this process a test runner. @param {(context: object) => void} [onContext] */
function claim(onContext) {
  if (isClaimed) return;
  isClaimed = true;
  descriptor(`events-js-${ID}`);
  descriptor(`children-${ID}`);
  expose(globalThis);
  process.on("exit", () => outside(drain()));
  if (!onContext) return;
  const vm = require("node:vm");
  const { createContext } = vm;
  vm.createContext = (...parameters) => {
    const context = createContext(...parameters);
    expose(context);
    onContext(context);
    return context;
  };
}

/** A runner loads the project's set-up files before it claims the map. */
const isRunner = /\/node_modules\/(\.bin\/)?(_?mocha|jest|vitest)\b/.test(process.argv[1] ?? "");

/** Whether this process runs tests, or a test started it. Others, such as a build, may read old files freely. */
const isTesting = () => isClaimed || isRunner || Boolean(owner ?? process.env.VITEST);

/** The path from the project's root, if the file is the project's own. @param {string} path */
function relative(path) {
  const rest = path.slice(plan.root.length);
  return path.startsWith(`${plan.root}/`) && !rest.includes("/node_modules/") ? rest.slice(1) : undefined;
}

/** @param {string} path */
const read = (path) => readFileSync(path, "utf8");

module.exports = {
  RUN,
  ID,
  owner,
  plan,
  testPlan,
  emit,
  seconds,
  expose,
  drain,
  outside,
  claim,
  isTesting,
  noteTest,
  relative,
  read,
};
