// One call of a watched function: what it got, and how it answered.
"use strict";

const { types } = require("node:util");
const { position } = require("./chance.js");
const { contentsOf } = require("./effects.js");
const examples = require("./examples.js");
const { className } = require("./kinds.js");
const { Leaves, MOST_ITEMS } = require("./leaves.js");
const { UNSEEN, digest, shortened, show } = require("./texts.js");
const { plan } = require("./state.js");

/** @param {any} error @returns {import("../protocol.js").Ending} */
function endingOf(error) {
  const name = types.isNativeError(error) ? className(error) : "";
  const overflows = name === "RangeError" && /call stack/.test(error.message);
  if (/^(Type|Reference|(Jest)?Assertion)Error$/.test(name) || overflows || error?.matcherResult)
    return "rejected";
  return /^(Syntax|Range|URI)Error$/.test(name) ? "crashed" : "raised";
}

class Observation {
  /** The changed functions that ran. @type {Set<number>} */
  entered = new Set();
  /** @type {Set<string>} */
  files = new Set();
  /** The calls to what the caller handed in, as far as they are seen. @type {Map<string, Set<string>>} */
  calledBack = new Map();
  /** @type {{ leaves: Record<string, string>, shown: string }[] | undefined} */
  yielded;
  isAwaited = false;
  #chance = position();
  /** @type {Omit<import("../protocol.js").Answer, "entered" | "example"> | undefined} */
  #settled;
  /** @type {import("./examples.js").Check | undefined} */
  #check;

  /** @param {import("./state.js").Subject} subject @param {unknown} owner @param {unknown[]} given */
  constructor(subject, owner, given, closely = false) {
    this.subject = subject;
    this.closely = closely;
    /** Paths go by position, since the two versions may name their parameters differently. @type {Record<string, unknown>} */
    this.roots = Object.fromEntries(given.map((value, place) => [`arguments[${place}]`, value]));
    if (owner !== undefined) this.roots.this = owner;
    this.before = new Leaves(this.roots).public;
    this.script = examples.script(subject, owner, given);
    const written = given.map((value) => show(value, 1)).join(", ");
    const origin = examples.made.get(Object(owner));
    const head = (origin?.isAnew && origin.script?.call) || show(owner, 1);
    this.call = examples.spelled(subject, owner === undefined ? undefined : shortened(head), written);
  }

  get isSettled() {
    return this.#settled !== undefined;
  }

  /** What is yielded may be changed afterwards, so it is taken apart at once. @param {unknown} item */
  noteYield(item) {
    if (this.yielded && this.yielded.length < MOST_ITEMS)
      this.yielded.push({ leaves: new Leaves({ "": item }).public, shown: show(item, 1) });
  }

  /** @param {unknown} outcome The result, or what was thrown. */
  settle(outcome, hasThrown = false) {
    if (this.#settled) return;
    const ending = hasThrown ? endingOf(outcome) : "returned";
    /** @type {Record<string, string>} */
    let values = {};
    let shown = show(outcome);
    if (ending === "raised") values = new Leaves({ error: outcome }, this.closely).public;
    // The wording of such an error names variables, which a change may rename.
    else if (hasThrown) values = { error: `<${className(Object(outcome))}>` };
    else if (!this.yielded) values = new Leaves({ result: outcome }, this.closely).public;
    if (this.yielded && !hasThrown) {
      values = { result: "<Generator>", "result.length": String(this.yielded.length) };
      const items = this.yielded.map((item, place) => (place < 6 ? item.shown : "…")).slice(0, 7);
      shown = `<iterator of ${items.join(", ") || "nothing"}>`;
    }
    for (const [place, { leaves }] of (this.yielded ?? []).entries()) {
      for (const [path, text] of Object.entries(leaves)) values[`result[${place}]${path}`] = text;
    }
    values["the answer"] = this.isAwaited ? "a promise" : "no promise";
    for (const [name, calls] of this.calledBack) {
      values[`the record of calls to ${name}`] = shortened([...calls].sort().join(" ") || "none");
    }
    const after = new Leaves(this.roots, this.closely);
    const changes = contentsOf(this.files);
    for (const [path, text] of Object.entries(after.public)) {
      // What only a closer look shows has no earlier state to be told from.
      if ((this.before[path] ?? UNSEEN) === UNSEEN) values[path] = text;
      else if (this.before[path] !== text) changes[path] = text;
    }
    this.#check = examples.check(this, outcome, hasThrown, { ...values, ...changes });
    this.#settled = {
      call: this.call,
      ending,
      shown,
      values,
      changes,
      private: digest(JSON.stringify(after.private)),
      footing: this.#footing(),
    };
  }

  /** An object that is made anew has lost its state. And chance gives the same numbers only if it is asked alike. */
  #footing() {
    const isAnew = Object.values(this.roots).some((value) => examples.made.get(Object(value))?.isAnew);
    return `${isAnew ? "anew" : ""}${position() === this.#chance ? "" : digest(this.#chance + position())}`;
  }

  /**
   * A generator that was not used up has given all that it will by now. A promise that is still open gives none.
   * @param {string} file The file of the test that made the call.
   * @returns {import("../protocol.js").Answer | undefined}
   */
  answer(file) {
    if (this.yielded) this.settle(undefined);
    const example =
      this.script && this.#check
        ? examples.written(file, plan.functions[this.subject.number], this.script, this.#check)
        : null;
    return this.#settled && { ...this.#settled, entered: [...this.entered], example };
  }
}

module.exports = { Observation };
