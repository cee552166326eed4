// Takes a value apart into short texts by path. Unless asked, it runs no project code.
"use strict";

const { types } = require("node:util");
const { className, isElement, isPlain, isPrivate, kindOf } = require("./kinds.js");
const { UNSEEN, atom, entriesOf, shortened, show, stepTo, unseen, withoutSecrets } = require("./texts.js");

const MOST_LEAVES = 200;
const MOST_ITEMS = 24;
const DEEPEST = 6;
const LOGGING_METHODS = ["debug", "info", "warn", "warning", "error", "trace", "log"];

/** The arguments of each call to a mock of jest, vitest, sinon or node:test. @param {any} value */
function callsTo(value) {
  if (typeof value !== "function") return undefined;
  const calls = value.isSinonProxy ? value.args : value.mock?.calls;
  if (!Array.isArray(calls)) return undefined;
  // A question that has a set answer may be put any number of times.
  const keyed = calls.map((call, place) => {
    const given = Array.isArray(call) ? call : call.arguments;
    const answer =
      call.result ?? (value.isSinonProxy ? value.returnValues[place] : value.mock.results?.[place]?.value);
    return /** @type {const} */ ([answer === undefined ? place : show(given), given]);
  });
  return [...new Map(keyed).values()];
}

/** @typedef {{ text: string, parts: [string, unknown][], hidden?: [string, unknown][] }} Pieces */

/**
 * What a component will show is not known yet, and markup may be moved into one with no change to the page.
 * @param {any} element @returns {Pieces}
 */
function elementApart({ type, props: { children, ...attributes } }) {
  if (typeof type !== "string") return { text: UNSEEN, parts: [] };
  /** @type {unknown[]} */
  const shown = [];
  for (const child of [children].flat(DEEPEST)) {
    if (typeof child === "string" || typeof child === "number") {
      shown.push(`${typeof shown.at(-1) === "string" ? shown.pop() : ""}${child}`);
    } else if (child && child !== true) shown.push(child);
  }
  const hasComponent = shown.some(
    (/** @type {any} */ child) => isElement(child) && typeof child.type !== "string",
  );
  /** @type {[string, unknown][]} */
  const parts = [
    [".props", attributes],
    [".props.children", hasComponent ? unseen : shown.filter(Boolean)],
  ];
  return { text: `<${type}>`, parts };
}

/** The parts of some values. With `closely`, getters are run, which may have effects. */
class Leaves {
  /** @type {Record<string, string>} */
  public = {};
  /** @type {Record<string, string>} */
  private = {};
  #seen = new Set();
  #closely;

  /** @param {Record<string, unknown>} roots */
  constructor(roots, closely = false) {
    this.#closely = closely;
    const hidden = this.#walk(
      Object.entries(roots).map(([path, value]) => ({ path, value, depth: 0 })),
      this.public,
    );
    this.#closely = false;
    this.#walk(hidden, this.private);
  }

  /**
   * Goes breadth first, so that a large part cannot crowd out the others. Returns the private parts.
   * @param {{ path: string, value: unknown, depth: number }[]} waiting @param {Record<string, string>} into
   */
  #walk(waiting, into) {
    /** @type {typeof waiting} */
    const later = into === this.public ? [] : waiting;
    for (let done = 0; done < Math.min(waiting.length, MOST_LEAVES); done++) {
      const { path, value, depth } = waiting[done];
      const { text, parts, hidden = [] } = this.#takeApart(value);
      into[path] = shortened(text);
      if (depth >= DEEPEST || this.#seen.has(value)) continue;
      this.#seen.add(value);
      const below = (/** @type {[string, unknown]} */ [step, part]) => ({
        path: path + withoutSecrets(step),
        value: part,
        depth: depth + 1,
      });
      waiting.push(...parts.map(below));
      later.push(...hidden.map(below));
    }
    return later;
  }

  /** @param {any} value @returns {Pieces} */
  #takeApart(value) {
    const calls = this.#closely ? undefined : callsTo(value);
    if (calls) return { text: "<function>", parts: [[".mock.calls", calls]] };
    const text = atom(value);
    if (text !== undefined) return { text, parts: [] };
    if (isElement(value)) return elementApart(value);
    const name = className(value);
    if (Array.isArray(value)) {
      const parts = Array.from(
        value.slice(0, MOST_ITEMS),
        (item, place) => /** @type {[string, unknown]} */ ([`[${place}]`, item]),
      );
      return { text: `<${name} of ${value.length}>`, parts };
    }
    if (types.isSet(value)) {
      return {
        text: `new Set([${[...value]
          .slice(0, 500)
          .map((item) => show(item))
          .sort()
          .join(", ")}])`,
        parts: [],
      };
    }
    const { parts, hidden } = types.isMap(value)
      ? { parts: itemsOf(value), hidden: [] }
      : this.#members(value);
    parts.sort(([one], [other]) => (one < other ? -1 : 1));
    const keys = parts.map(([step]) => step).join(" ");
    const hasKeys = isPlain(value) || types.isMap(value);
    const label = !hasKeys ? name : keys ? `${name} with the keys ${keys}` : `empty ${name}`;
    return { text: `<${label}>`, parts: parts.slice(0, 2 * MOST_ITEMS), hidden };
  }

  /** @param {any} value */
  #members(value) {
    const members = new Map(entriesOf(value));
    if (types.isNativeError(value)) members.set("message", value.message).delete("stack");
    for (const key of kindOf(value).getters) if (!members.has(key)) members.set(key, unseen);
    /** @type {Required<Omit<Pieces, "text">>} */
    const sorted = { parts: [], hidden: [] };
    for (const [key, held] of members) {
      if (isPrivate(value, key)) sorted.hidden.push([stepTo(key), held]);
      else if (LOGGING_METHODS.includes(key) && typeof held === "function")
        sorted.parts.push([stepTo(key), unseen]);
      else sorted.parts.push([stepTo(key), held === unseen && this.#closely ? readFrom(value, key) : held]);
    }
    return sorted;
  }
}

/** @param {Map<unknown, unknown>} map @returns {[string, unknown][]} */
const itemsOf = (map) => [...map].slice(0, MOST_LEAVES).map(([key, held]) => [`.get(${show(key)})`, held]);

/** @param {any} value @param {string} key */
function readFrom(value, key) {
  try {
    return value[key];
  } catch {
    return unseen;
  }
}

module.exports = { LOGGING_METHODS, MOST_ITEMS, Leaves };
