// Takes a value apart into short texts by path, and writes values out. Unless asked, it runs no project code.
"use strict";

const { createHash } = require("node:crypto");
const { types } = require("node:util");
const { plan } = require("./state.js");

const { stringify } = JSON;
const MOST_LEAVES = 200;
const MOST_ITEMS = 24;
const DEEPEST = 6;
const LONGEST_TEXT = 80;
/** A shorter value would be found in ordinary text. */
const SHORTEST_SECRET = 4;
const UNSEEN = "<not read>";
/** Stands for a value that only running code could show. */
const unseen = Symbol(UNSEEN);
const LOGGING_METHODS = ["debug", "info", "warn", "warning", "error", "trace", "log"];

const secrets = plan.secrets
  .map((name) => ({ name, value: process.env[name] ?? "" }))
  .filter(({ value }) => value.length >= SHORTEST_SECRET);

/** For a class's prototype, the members that TypeScript calls private. @type {WeakMap<object, string[]>} */
const hiddenMembers = new WeakMap();

const spellings = new Map(
  secrets.flatMap(({ name, value }) =>
    [value, stringify(value).slice(1, -1)].map((text) => [text.toLowerCase(), name]),
  ),
);
/** One value may hold another, so the longest comes first. */
const longestFirst = [...spellings.keys()].sort((one, other) => other.length - one.length);
const anySecret = new RegExp(longestFirst.map((text) => text.replace(/\W/g, "\\$&")).join("|"), "gi");

/** @param {string} text */
const withoutSecrets = (text) =>
  secrets.length > 0 ? text.replace(anySecret, (found) => `$${spellings.get(found.toLowerCase())}`) : text;

/** @param {string} text */
const digest = (text) => createHash("sha256").update(text).digest("hex").slice(0, 8);

/** Long texts that differ anywhere still differ once they are shortened. @param {string} whole */
function shortened(whole) {
  const text = withoutSecrets(whole);
  return text.length <= LONGEST_TEXT ? text : `${text.slice(0, LONGEST_TEXT - 12)}… #${digest(text)}`;
}

/** The prototypes of a value, without the last, which all objects share. @param {object} value @returns {any[]} */
function prototypesOf(value) {
  const prototype = Object.getPrototypeOf(value);
  return prototype && Object.getPrototypeOf(prototype) ? [prototype, ...prototypesOf(prototype)] : [];
}

/** Tests may run in a realm of their own, so no prototype can be known by its identity. @param {any} value */
const isPlain = (value) => typeof value === "object" && value !== null && prototypesOf(value).length === 0;

/** A private class may be renamed, so an object goes by its nearest public one. @param {object} value */
function className(value) {
  const names = prototypesOf(value).map((prototype) => prototype.constructor?.name);
  return names.find((name) => typeof name === "string" && /^[^_]/.test(name)) ?? "Object";
}

/** The text of a value that has no parts. @param {any} value @returns {string | undefined} */
function atom(value) {
  if (value === unseen) return UNSEEN;
  // The order of a sum may change its last digits.
  if (typeof value === "number")
    return String(Number.isInteger(value) ? value : Number(value.toPrecision(12)));
  if (typeof value === "string") return stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "<function>";
  if (typeof value !== "object" || value === null) return String(value);
  if (types.isProxy(value)) return UNSEEN;
  if (types.isDate(value)) return `new Date(${stringify(value)})`;
  if (types.isRegExp(value)) return String(value);
  if (types.isTypedArray(value)) return `${className(value)}.from([${value.subarray(0, 10_000).join(", ")}])`;
  if (types.isPromise(value) || types.isGeneratorObject(value))
    return `<${Reflect.get(value, Symbol.toStringTag)}>`;
  if (/Iterator/.test(String(Reflect.get(value, Symbol.toStringTag)))) return "<Generator>";
  const name = className(value);
  if (name === "URL" || name === "URLSearchParams") return `new ${name}(${stringify(String(value))})`;
  if (/Element$/.test(name) && "outerHTML" in value) return value.outerHTML;
  return isMachinery(value) ? `<${name}>` : undefined;
}

/** Such objects lead to the whole process, and their state is no answer of the code's. @param {object} value */
function isMachinery(value) {
  const names = prototypesOf(value).map((prototype) => prototype.constructor?.name);
  return names.some(
    (name) =>
      ["Stream", "Server", "Timeout", "Node", "Window", "FiberNode"].includes(name) && isForeign(value, name),
  );
}

/** A project may well have a `Node` or a `Stream` of its own. @param {object} value @param {string} name */
function isForeign(value, name) {
  const sign = {
    Stream: "pipe",
    Server: "listen",
    Timeout: "unref",
    Node: "ownerDocument",
    Window: "document",
  }[name];
  return sign === undefined || sign in value;
}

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

/** @param {string} key */
const stepTo = (key) => (/^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${stringify(key)}]`);

/** An object's own values by key. One that is `undefined` is as good as absent. @param {object} value */
function entriesOf(value) {
  /** @type {[string, unknown][]} */
  const entries = Object.keys(value)
    .slice(0, MOST_LEAVES)
    .map((key) => {
      const property = Object.getOwnPropertyDescriptor(value, key);
      return [key, property?.get ? unseen : property?.value];
    });
  return entries.filter(([, held]) => held !== undefined);
}

/** @param {object} value @param {string} key */
const isPrivate = (value, key) =>
  key.startsWith("_") || prototypesOf(value).some((prototype) => hiddenMembers.get(prototype)?.includes(key));

/** @param {string} opening @param {string[]} parts @param {string} closing */
function listed(opening, parts, closing) {
  const kept = parts
    .slice(0, 6)
    .filter((_, place) => parts.slice(0, place).join(", ").length <= LONGEST_TEXT);
  const inside = [...kept, ...(kept.length < parts.length ? ["…"] : [])].join(", ");
  return inside ? `${opening}${inside}${closing}` : `${opening.trimEnd()}${closing.trimStart()}`;
}

/** The value as a person would write it. @param {any} value @returns {string} */
function show(value, depth = 0) {
  const text = atom(value);
  if (text !== undefined) return shortened(text);
  if (depth > 2) return "…";
  const some = (/** @type {unknown[]} */ items) =>
    Array.from(items.slice(0, 7), (item) => show(item, depth + 1));
  if (Array.isArray(value)) return listed("[", some(value), "]");
  if (types.isSet(value) || types.isMap(value))
    return listed(`new ${className(value)}([`, some([...value]), "])");
  if (types.isNativeError(value)) return `${className(value)}(${show(value.message)})`;
  if (isElement(value)) return typeof value.type === "string" ? `<${value.type} …>` : "<…>";
  const pairs = entriesOf(value)
    .filter(([key]) => !isPrivate(value, key))
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .slice(0, 7)
    .map(([key, held]) => `${withoutSecrets(stepTo(key).replace(/^\./, ""))}: ${show(held, depth + 1)}`);
  return listed(isPlain(value) ? "{ " : `${className(value)} { `, pairs, " }");
}

/** @param {any} value */
const isElement = (value) => isPlain(value) && typeof value.$$typeof === "symbol" && "props" in value;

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
    for (const prototype of prototypesOf(value)) {
      for (const [key, { get }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
        if (get && !members.has(key)) members.set(key, unseen);
      }
    }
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

module.exports = {
  LOGGING_METHODS,
  MOST_ITEMS,
  UNSEEN,
  Leaves,
  atom,
  className,
  digest,
  hiddenMembers,
  isElement,
  isMachinery,
  isPlain,
  prototypesOf,
  shortened,
  show,
  stepTo,
  withoutSecrets,
};
