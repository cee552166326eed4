// Records the calls of the watched functions, for level `compared`. It says nothing of whether they differ.
"use strict";

const vm = require("node:vm");
const { emit } = require("../record.js");
const { random, reseed } = require("./chance.js");
const { copy } = require("./copies.js");
const { install } = require("./effects.js");
const { made, script } = require("./examples.js");
const { hiddenMembers } = require("./kinds.js");
const { History } = require("./nearby.js");
const { Observation } = require("./observation.js");
const { follow, noteEntry, progress } = require("./running.js");
const { currentTrial, openFrames, plan, tick } = require("./state.js");
const { tryAll } = require("./trials.js");

/** In one test, for one function. */
const MOST_LOOKED_AT = 12;
const MOST_EXPLORED = 2;

/**
 * @typedef {import("./state.js").Subject} Subject
 * @typedef {{ file: string, name: string, row: string | null, lookedAt: number[], explored: number[] }} Caller
 * @typedef {{ caller: Caller, observation: Observation, followsTheChange: boolean, seed?: import("./trials.js").Seed }} Seen
 */

/** The tests that are running, innermost last. @type {Map<object, Caller>} */
const callers = new Map();
/** The calls that are not reported yet. @type {Seen[]} */
const waiting = [];
/** By file of tests and function. @type {Map<string, History>} */
const histories = new Map();

/** @param {Caller} caller @param {Subject} subject */
function historyOf({ file }, { number }) {
  const history = histories.get(`${number} ${file}`) ?? new History();
  histories.set(`${number} ${file}`, history);
  return history;
}

/** Starts to record a call, if it may matter. @param {Subject} subject @param {unknown} owner @param {unknown[]} given */
function observe(subject, owner, given) {
  const { number } = subject;
  const { audience, leadsToTheChange } = plan.functions[number];
  const caller = [...callers.values()].at(-1);
  if (!caller || currentTrial() || !(leadsToTheChange || progress.hasMetTheChange)) return undefined;
  if (audience === "nobody" || (audience === "outsiders" && openFrames().length > 0)) return undefined;
  caller.lookedAt[number] = (caller.lookedAt[number] ?? 0) + 1;
  if (caller.lookedAt[number] > MOST_LOOKED_AT) return undefined;
  const observation = new Observation(subject, owner, given);
  /** @type {Seen} */
  const seen = { caller, observation, followsTheChange: progress.hasMetTheChange };
  waiting.push(seen);
  // Changed code may have left something in the object, which only another input brings out.
  const followsTheChange = progress.hasMetTheChange && owner !== undefined;
  const input =
    plan.triesNearby && (leadsToTheChange || followsTheChange) ? copy({ owner, given }) : undefined;
  const history = historyOf(caller, subject);
  history.remember(input?.given ?? []);
  caller.explored[number] ??= 0;
  if (input && caller.explored[number] < MOST_EXPLORED && history.isNovel(observation.before)) {
    caller.explored[number] += 1;
    seen.seed = { subject, ...input, parts: Object.keys(observation.before).length, followsTheChange };
  }
  return observation;
}

/** Gives a stand-in for a function. @param {Function} code @param {Omit<Subject, "code">} description */
function wrap(code, description) {
  const subject = { ...description, code };
  const text = Function.prototype.toString.call(code);
  const usesThis = description.kind !== "function" || /\bthis\b/.test(text);
  const name = plan.functions[subject.number].name.split(".").at(-1);
  // Being an argument cost it the name of its variable.
  if (!code.name && name !== "(callback)") Object.defineProperty(code, "name", { value: name });
  const standIn = new Proxy(code, {
    apply(_, receiver, given) {
      const observation = observe(subject, usesThis ? receiver : undefined, given);
      return follow(subject.number, observation, () => Reflect.apply(code, receiver, given));
    },
    construct(_, given, target) {
      const observation = observe({ ...subject, kind: "constructor" }, undefined, given);
      return follow(subject.number, observation, () => Reflect.construct(code, given, target));
    },
    get: (_, key) => (key === "toString" ? () => text : Reflect.get(code, key)),
  });
  if (code.prototype?.constructor === code) code.prototype.constructor = standIn;
  return standIn;
}

/** What the rewritten code calls. Where no recorder is, `Object` stands in for each and gives its first argument back. */
const hooks = {
  function: wrap,

  /** @param {object} holder @param {(Omit<Subject, "code"> & { key: string })[]} members */
  members(holder, members) {
    for (const { key, ...description } of members) {
      const part = /** @type {const} */ ({
        getter: "get",
        setter: "set",
        method: "value",
        function: "value",
        constructor: "value",
      })[description.kind];
      const code = Object.getOwnPropertyDescriptor(holder, key)?.[part];
      if (typeof code === "function")
        Reflect.defineProperty(holder, key, { [part]: wrap(code, description) });
    }
    return holder;
  },

  /** @param {object} prototype @param {string[]} keys */
  hidden: (prototype, keys) => hiddenMembers.set(prototype, keys),

  /** For code that can have no stand-in: a private method or a constructor. */
  entered: noteEntry,

  /** Follows the last statement of a constructor. @param {object} object @param {Omit<Subject, "code">} description @param {unknown[]} given */
  made(object, description, given) {
    const subject = { ...description, code: object.constructor };
    follow(subject.number, observe(subject, undefined, given), () => object);
    made.set(object, { script: script(subject, undefined, given), given: copy(given) });
  },
};

/** @param {Seen} seen @param {Record<string, import("../protocol.js").Answer>} nearby */
function report({ caller: { file, name, row, lookedAt }, observation, followsTheChange }, nearby) {
  const answer = observation.answer(file);
  if (!answer || !(answer.entered.length > 0 || followsTheChange)) return;
  const { number } = observation.subject;
  const unrecorded = Math.max(lookedAt[number] - MOST_LOOKED_AT, 0);
  lookedAt[number] -= unrecorded;
  emit({
    event: "call",
    function: number,
    file,
    test: name,
    row,
    input: observation.before,
    answer,
    nearby,
    unrecorded,
  });
}

/** Tries the nearby inputs, and reports every call so far. No test may be running. */
async function conclude() {
  while (waiting.length > 0) {
    const [{ caller, seed }] = waiting;
    const nearby = seed ? await tryAll(seed, historyOf(caller, seed.subject), caller.file) : {};
    report(waiting.splice(0, 1)[0], nearby);
  }
}

/** @param {string} file @param {import("../session.js").Test} test */
function beginTest(file, test) {
  if (test.name !== null)
    callers.set(test, { file, name: test.name, row: test.row, lookedAt: [], explored: [] });
  progress.hasMetTheChange = false;
  reseed(`${file} ${test.name} ${test.row}`);
}

/** @param {object} test */
const endTest = (test) => callers.delete(test);

/** @param {object} global */
function expose(global) {
  for (const [name, value] of Object.entries(hooks)) {
    Reflect.defineProperty(global, `__verdiff_watch_${name}__`, { value, configurable: true });
  }
  Reflect.defineProperty(global, "__verdiff_tick__", { value: tick, configurable: true });
  (vm.isContext(global) ? vm.runInContext("Math", global) : Math).random = random;
}

install();
// Jest and vitest wait for `conclude`. The other runners let the process end by itself, or end it.
process.once("beforeExit", conclude);
process.on("exit", () => {
  for (const seen of waiting.splice(0)) report(seen, {});
});

module.exports = { beginTest, endTest, conclude, expose };
