// Says what sort of value an object is. Every part of every recorded value is asked about, so each class is looked at once.
"use strict";

/** The classes whose objects lead to the whole process. A project may have one of the same name, which lacks this member. */
const MACHINERY = new Map([
  ["Stream", "pipe"],
  ["Server", "listen"],
  ["Timeout", "unref"],
  ["Node", "ownerDocument"],
  ["Window", "document"],
  ["FiberNode", "constructor"],
]);

/**
 * @typedef {object} Kind
 * @property {any[]} prototypes Without the last, which all objects share.
 * @property {string} name A private class may be renamed, so an object goes by its nearest public one.
 * @property {string[]} signs An object that has one of these members is machinery.
 * @property {string[]} getters
 */

/** @type {Kind} */
const PLAIN = { prototypes: [], name: "Object", signs: [], getters: [] };
/** By prototype. @type {WeakMap<object, Kind>} */
const known = new WeakMap();

/** For a class's prototype, the members that TypeScript calls private. @type {WeakMap<object, string[]>} */
const hiddenMembers = new WeakMap();

/** @param {object} value @returns {Kind} */
function kindOf(value) {
  const prototype = Object.getPrototypeOf(value);
  if (!prototype || !Object.getPrototypeOf(prototype)) return PLAIN;
  const kind = known.get(prototype) ?? describe(prototype, kindOf(prototype));
  known.set(prototype, kind);
  return kind;
}

/** @param {any} prototype @param {Kind} parent @returns {Kind} */
function describe(prototype, parent) {
  const name = prototype.constructor?.name;
  const members = Object.entries(Object.getOwnPropertyDescriptors(prototype));
  return {
    prototypes: [prototype, ...parent.prototypes],
    name: typeof name === "string" && /^[^_]/.test(name) ? name : parent.name,
    signs: parent.signs.concat(MACHINERY.get(name) ?? []),
    getters: [...members.filter(([, { get }]) => get).map(([key]) => key), ...parent.getters],
  };
}

/** @param {object} value */
const prototypesOf = (value) => kindOf(value).prototypes;

/** @param {object} value */
const className = (value) => kindOf(value).name;

/** Its state is no answer of the code's. @param {object} value */
const isMachinery = (value) => kindOf(value).signs.some((sign) => sign in value);

/** Tests may run in a realm of their own, so no prototype can be known by its identity. @param {any} value */
const isPlain = (value) => typeof value === "object" && value !== null && prototypesOf(value).length === 0;

/** @param {any} value */
const isElement = (value) => isPlain(value) && typeof value.$$typeof === "symbol" && "props" in value;

/** @param {object} value @param {string} key */
const isPrivate = (value, key) =>
  key.startsWith("_") || prototypesOf(value).some((prototype) => hiddenMembers.get(prototype)?.includes(key));

module.exports = {
  className,
  hiddenMembers,
  isElement,
  isMachinery,
  isPlain,
  isPrivate,
  kindOf,
  prototypesOf,
};
