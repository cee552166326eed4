// Copies a call's input as it is at that moment, so that it can be given again once the tests are over.
"use strict";

const { types } = require("node:util");
const { made } = require("./examples.js");
const { isElement, isMachinery, prototypesOf } = require("./kinds.js");
const { stepTo } = require("./texts.js");

const MOST_OBJECTS = 2000;

/** Ends the copying of an input that has a part which cannot be copied. */
class Uncopiable extends Error {}

/** @type {WeakMap<Function, boolean>} */
const opaqueClasses = new WeakMap();

/** Whether its objects keep state where no copy reaches: in private fields, or in what those compile to. @param {Function} kind */
function isOpaque(kind) {
  if (!opaqueClasses.has(kind)) {
    const text = Function.prototype.toString.call(kind);
    const isCopiedHere = ["Array", "Map", "Set", "Date"].includes(kind.name);
    opaqueClasses.set(
      kind,
      !isCopiedHere && /\.#\w|[_a-z][pP]rivate(Add|FieldInit)|\[native code\]/.test(text),
    );
  }
  return opaqueClasses.get(kind);
}

/** Values that nothing changes, or whose copy would be no use. @param {any} value */
const isShared = (value) =>
  types.isRegExp(value) ||
  types.isPromise(value) ||
  types.isNativeError(value) ||
  isElement(value) ||
  Object.isFrozen(value);

/** An object of the same class and realm, with nothing in it yet. @param {any} value */
function blank(value) {
  if (Array.isArray(value)) return value.slice();
  if (types.isTypedArray(value)) return Object.getPrototypeOf(Uint8Array.prototype).slice.call(value);
  if (types.isDate(value))
    return Object.setPrototypeOf(new Date(value.getTime()), Object.getPrototypeOf(value));
  const empty = types.isMap(value) ? new Map() : types.isSet(value) ? new Set() : {};
  return Object.setPrototypeOf(empty, Object.getPrototypeOf(value));
}

/**
 * @template T
 * @param {T} input
 * @param {(code: Function, path: string) => Function} [replace] Gives a stand-in for a function, and so allows objects to be made anew.
 * @returns {T | undefined}
 */
function copy(input, replace) {
  const copies = new Map();

  /** @param {any} value @param {string} path @returns {any} */
  function walk(value, path) {
    if (typeof value === "function" && replace && !copies.has(value)) copies.set(value, replace(value, path));
    if (copies.has(value)) return copies.get(value);
    if (typeof value !== "object" || value === null) return value;
    if (types.isProxy(value) || isMachinery(value) || copies.size > MOST_OBJECTS) throw new Uncopiable();
    if (isShared(value)) return value;
    const origin = made.get(value);
    if (!types.isTypedArray(value) && prototypesOf(value).some(({ constructor: kind }) => isOpaque(kind))) {
      const takesNothing = prototypesOf(value).every(
        ({ constructor: kind }) => !/\bconstructor\s*\(|native code/.test(String(kind)),
      );
      const given = origin?.given ?? (takesNothing ? [] : undefined);
      if (!given) throw new Uncopiable();
      // It is then as its constructor left it, and not as the test had it.
      const anew = replace ? Reflect.construct(value.constructor, walk(given, path)) : value;
      if (replace) made.set(anew, { ...origin, isAnew: true });
      return copies.set(value, anew).get(value);
    }
    const result = blank(value);
    copies.set(value, result);
    if (origin) made.set(result, origin);
    if (types.isTypedArray(value)) return result;
    if (types.isMap(value))
      for (const [key, held] of value) Map.prototype.set.call(result, key, walk(held, path));
    if (types.isSet(value)) for (const held of value) Set.prototype.add.call(result, walk(held, path));
    for (const key of Reflect.ownKeys(value)) {
      const property = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(value, key));
      const step = Array.isArray(value) ? `[${String(key)}]` : stepTo(String(key));
      if ("value" in property) property.value = walk(property.value, path + step);
      Object.defineProperty(result, key, property);
    }
    return result;
  }

  try {
    return walk(input, "");
  } catch {
    // Besides what is refused here, a constructor may throw and a long chain may overflow the stack.
    return undefined;
  }
}

module.exports = { copy };
