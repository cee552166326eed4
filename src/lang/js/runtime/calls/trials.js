// Calls a function with nearby inputs. Node cannot fork, so this waits until a file's tests are over.
"use strict";

const { types } = require("node:util");
const vm = require("node:vm");
const { seconds } = require("../record.js");
const { reseed } = require("./chance.js");
const { copy } = require("./copies.js");
const { timerWatch } = require("./effects.js");
const { Ration } = require("./effort.js");
const { LOGGING_METHODS, MOST_ITEMS } = require("./leaves.js");
const { digest, show } = require("./texts.js");
const { inputs } = require("./nearby.js");
const { Observation } = require("./observation.js");
const { follow } = require("./running.js");
const { stack } = require("./state.js");

// Tests replace these with fakes.
const { setTimeout, clearTimeout } = globalThis;

const SECONDS_FOR_A_CALL = 0.5;
const SECONDS_FOR_A_SEED = 2;
const SECONDS_FOR_A_PROCESS = 20;
const MOST_CALLBACKS = 12;
/** A function with one of these words checks or ends a test, which is over by now. */
const OF_A_TEST = /\b(done|expect|assert|should|resolve|reject)\b/;

let spent = 0;
let trials = 0;
const limited = { script: new vm.Script("run()"), context: { run: () => {} } };

/**
 * Gives stand-ins that note the calls to the functions in an input.
 * @param {Map<string, Set<string>>} calledBack
 * @returns {(code: Function, path: string) => Function}
 */
function spying(calledBack) {
  return (code, path) => {
    const text = Function.prototype.toString.call(code);
    if (/^class\b/.test(text) || LOGGING_METHODS.some((name) => path.endsWith(`.${name}`))) return code;
    // Where an object keeps its listeners is its own affair.
    const name = path.startsWith(".given")
      ? `\`arguments${path.slice(6)}\``
      : `the listener ${code.name || digest(text)}`;
    const calls = calledBack.get(name) ?? new Set();
    calledBack.set(name, calls);
    return new Proxy(code, {
      apply(target, receiver, given) {
        // Each call counts once, as a function that only computes may be asked any number of times.
        if (calls.size < MOST_CALLBACKS)
          calls.add(
            `(${used(text, target, given)
              .map((value) => show(value))
              .join(", ")})`,
          );
        return OF_A_TEST.test(text) && !("mock" in target)
          ? undefined
          : Reflect.apply(target, receiver, given);
      },
    });
  };
}

/** `map` and its like pass more than a callback takes. @param {string} text @param {Function} code @param {unknown[]} given */
const used = (text, code, given) =>
  /\.\.\.|\barguments\b|\[native code\]/.test(text) ? given : given.slice(0, code.length);

/** @param {any} result */
async function useUp(result) {
  const value = await result;
  for (let count = 0; types.isGeneratorObject(value) && count < MOST_ITEMS; count++) {
    if ((await value.next()).done) break;
  }
}

/** @param {import("../protocol.js").Ending} ending @returns {import("../protocol.js").Answer} */
const brokenOff = (ending) => ({
  call: "",
  ending,
  shown: "",
  values: {},
  changes: {},
  private: "",
  footing: "",
  entered: [],
  example: null,
});

/**
 * @typedef {{ subject: import("./state.js").Subject, owner: unknown, given: unknown[], parts: number, followsTheChange: boolean }} Seed
 * @param {Seed} seed @param {string} file
 */
async function tryOne({ subject, ...seed }, file) {
  /** @type {import("./state.js").Trial} */
  const trial = { deadline: seconds() + SECONDS_FOR_A_CALL, hadEffect: false, leftovers: [] };
  /** @type {Observation | undefined} */
  let observation;
  /** @type {unknown} */
  let result;
  limited.context.run = () => {
    const calledBack = new Map();
    const { owner, given } = copy({ owner: seed.owner, given: seed.given }, spying(calledBack)) ?? {};
    if (!given) return;
    observation = Object.assign(new Observation(subject, owner, given, true), { calledBack });
    const { code, kind, number } = subject;
    reseed(file);
    result = follow(number, observation, () =>
      kind === "constructor" ? Reflect.construct(code, given) : Reflect.apply(code, owner, given),
    );
  };
  /** @type {NodeJS.Timeout | undefined} */
  let timer;
  const timeIsUp = new Promise((resolve) => (timer = setTimeout(resolve, 1000 * SECONDS_FOR_A_CALL)));
  const run = async () => {
    limited.script.runInContext(limited.context, { timeout: 1000 * SECONDS_FOR_A_CALL });
    await useUp(result);
  };
  // The observation has noted any error.
  await Promise.race([stack.run({ outer: undefined, trial, isOver: true }, run).catch(() => {}), timeIsUp]);
  const isLate = seconds() >= trial.deadline - 0.01;
  for (const leftover of [timer, ...trial.leftovers]) clearTimeout(leftover);
  if (trial.hadEffect) return brokenOff("hasEffects");
  return isLate ? brokenOff("tooSlow") : observation?.answer(file);
}

/** The answers by label. @param {Seed} seed @param {import("./nearby.js").History} history @param {string} file */
async function tryAll(seed, history, file) {
  if (!vm.isContext(limited.context)) vm.createContext(limited.context);
  const started = seconds();
  const deadline = started + Math.min(SECONDS_FOR_A_SEED, SECONDS_FOR_A_PROCESS - spent);
  /** @type {Record<string, import("../protocol.js").Answer>} */
  const answers = {};
  const ration = new Ration(seed.subject.number);
  const { exitCode } = process;
  timerWatch.enable();
  for (const [label, given] of inputs(seed.subject, seed.given, history)) {
    if (ration.isSpent || seconds() >= deadline) break;
    const answer = await tryOne({ ...seed, given }, file);
    ration.chargeACall(seed.parts);
    trials += 1;
    // With no changed code in it, a call may show no more than what the trials before it left in its module.
    if (answer?.entered.length === 0) answer.footing += ` after ${trials}`;
    if (answer && (answer.entered.length > 0 || !answer.call || seed.followsTheChange))
      answers[label] = answer;
    // The test's own input fails if the call needs what the test had set up, and so would every other.
    if (label === "" && !["returned", "raised", "crashed"].includes(answer?.ending ?? "")) break;
  }
  timerWatch.disable();
  process.exitCode = exitCode;
  spent += seconds() - started;
  return answers;
}

module.exports = { tryAll };
