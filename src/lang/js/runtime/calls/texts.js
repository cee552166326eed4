// Writes a value out as a short text that holds no secret. It runs no project code.
"use strict";

const { createHash } = require("node:crypto");
const { types } = require("node:util");
const { className, isElement, isMachinery, isPlain, isPrivate } = require("./kinds.js");
const { plan } = require("./state.js");

const { stringify } = JSON;
const MOST_KEYS = 200;
const LONGEST_TEXT = 80;
/** A shorter value would be found in ordinary text. */
const SHORTEST_SECRET = 4;
const UNSEEN = "<not read>";
/** Stands for a value that only running code could show. */
const unseen = Symbol(UNSEEN);

const secrets = plan.secrets
  .map((name) => ({ name, value: process.env[name] ?? "" }))
  .filter(({ value }) => value.length >= SHORTEST_SECRET);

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

/** @param {string} key */
const stepTo = (key) => (/^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${stringify(key)}]`);

/** An object's own values by key. One that is `undefined` is as good as absent. @param {object} value */
function entriesOf(value) {
  /** @type {[string, unknown][]} */
  const entries = Object.keys(value)
    .slice(0, MOST_KEYS)
    .map((key) => {
      const property = Object.getOwnPropertyDescriptor(value, key);
      return [key, property?.get ? unseen : property?.value];
    });
  return entries.filter(([, held]) => held !== undefined);
}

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

module.exports = { UNSEEN, atom, digest, entriesOf, shortened, show, stepTo, unseen, withoutSecrets };
