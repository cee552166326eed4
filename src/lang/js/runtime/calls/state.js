// What the parts of the recorder share: its plan, and the watched calls that are under way.
"use strict";

const { AsyncLocalStorage } = require("node:async_hooks");
const { RUN, read, seconds } = require("../record.js");

/** @type {import("../protocol.js").CallPlan} */
const plan = JSON.parse(read(`${RUN}/plan/calls.json`));

/**
 * A watched function, in one of the objects that its code has made.
 * @typedef {object} Subject
 * @property {number} number Its place in the plan.
 * @property {Function} code
 * @property {Parameter[]} parameters
 * @property {"function" | "method" | "getter" | "setter" | "constructor"} kind
 *
 * @typedef {object} Parameter
 * @property {boolean} isOptional
 * @property {unknown} like Its default or a value of its type, where the source shows one.
 *
 * A call on an input that no test gave.
 * @typedef {{ deadline: number, hadEffect: boolean, leftovers: any[] }} Trial
 *
 * @typedef {object} Frame
 * @property {Frame | undefined} outer
 * @property {import("./observation.js").Observation} [observation] Absent if the call is not recorded.
 * @property {Trial} [trial]
 * @property {boolean} isOver What the call started may run on after it.
 */

/** @type {AsyncLocalStorage<Frame>} */
const stack = new AsyncLocalStorage();

/** The watched calls that are under way here, innermost first. */
function openFrames() {
  const frames = [];
  for (let frame = stack.getStore(); frame; frame = frame.outer) {
    if (!frame.isOver) frames.push(frame);
  }
  return frames;
}

const openObservations = () => openFrames().flatMap(({ observation }) => observation ?? []);
const currentTrial = () => stack.getStore()?.trial;

/** Breaks off a trial that goes on after an `await`, where no time limit reaches it. */
function tick() {
  if (seconds() > (currentTrial()?.deadline ?? Infinity))
    throw new Error("a call on a made-up input took too long");
}

module.exports = { tick, plan, stack, openFrames, openObservations, currentTrial };
