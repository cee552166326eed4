// Makes a watched call, and follows it to its end: at once, through a promise, or as a generator is used up.
"use strict";

const { types } = require("node:util");
const { openObservations, plan, stack, tick } = require("./state.js");

const { then } = Promise.prototype;

/** A changed function has run in this test, so any later call may show what it left behind. */
const progress = { hasMetTheChange: false };

/** @param {number} number */
function noteEntry(number) {
  tick();
  if (!plan.functions[number].isChanged) return;
  progress.hasMetTheChange = true;
  for (const observation of openObservations()) observation.entered.add(number);
}

/**
 * Runs one stretch of a call. What it gives is handed on as the very object that it was.
 * @param {import("./state.js").Frame} frame
 * @param {() => any} run
 * @param {(result: any) => void} onResult
 */
function stretch(frame, run, onResult) {
  const fail = (/** @type {unknown} */ error) => {
    frame.isOver = true;
    frame.observation?.settle(error, true);
  };
  const succeed = (/** @type {unknown} */ result) => {
    frame.isOver = true;
    onResult(result);
  };
  frame.isOver = false;
  let result;
  try {
    result = stack.run(frame, run);
  } catch (error) {
    fail(error);
    throw error;
  }
  if (!types.isPromise(result)) succeed(result);
  else {
    if (frame.observation) frame.observation.isAwaited = true;
    then.call(result, succeed, fail);
  }
  return result;
}

/** @param {import("./state.js").Frame} frame @param {any} generator */
function followGenerator(frame, generator) {
  const { observation } = frame;
  const { next } = generator;
  if (observation) observation.yielded = [];
  const note = (/** @type {IteratorResult<unknown>} */ { done, value }) =>
    done ? observation?.settle(undefined) : observation?.noteYield(value);
  const value = (/** @type {unknown[]} */ ...sent) => stretch(frame, () => next.apply(generator, sent), note);
  Object.defineProperty(generator, "next", { value, writable: true, configurable: true });
}

/**
 * @param {number} number
 * @param {import("./observation.js").Observation | undefined} observation
 * @param {() => unknown} call
 */
function follow(number, observation, call) {
  const outer = stack.getStore();
  const frame = { outer, observation, trial: outer?.trial, isOver: false };
  const run = () => {
    noteEntry(number);
    return call();
  };
  return stretch(frame, run, (result) =>
    types.isGeneratorObject(result) ? followGenerator(frame, result) : observation?.settle(result),
  );
}

module.exports = { follow, noteEntry, progress };
