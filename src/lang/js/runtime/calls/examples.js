// Writes a call and its answer out as a test, where both are plain enough. verdiff runs it before offering it.
"use strict";

const { dirname, relative } = require("node:path");
const { types } = require("node:util");
const record = require("../record.js");
const { isPlain } = require("./kinds.js");
const { atom, stepTo, withoutSecrets } = require("./texts.js");
const { plan } = require("./state.js");

const LONGEST_LITERAL = 300;
const MOST_CHECKS = 4;

/**
 * @typedef {object} Script How to make a call.
 * @property {string} call
 * @property {string | undefined} owner The expression that makes the object whose method is called.
 * @property {import("../protocol.js").WatchedFunction[]} needs The test must import where each of their names starts.
 *
 * @typedef {object} Check What to assert of a call.
 * @property {string | undefined} error The message that it throws.
 * @property {[string, string][]} equal Expressions, each with its value.
 * @property {boolean} isAwaited
 * @property {boolean} yields
 */

/** How each object of a watched class was made. @type {WeakMap<object, { script?: Script, given?: unknown[], isAnew?: boolean }>} */
const made = new WeakMap();

/** An expression for the value, if it has one. @param {any} value @param {Script["needs"]} needs @returns {string | undefined} */
function sourceOf(value, needs, depth = 0) {
  if (typeof value === "function" || typeof value === "symbol") return undefined;
  if (typeof value === "number") return Object.is(value, -0) ? "-0" : String(value);
  if (typeof value !== "object" || value === null || types.isDate(value) || types.isRegExp(value))
    return atom(value);
  const script = made.get(value)?.script;
  needs.push(...(script?.needs ?? []));
  if (script || types.isProxy(value) || depth > 4 || !(Array.isArray(value) || isPlain(value)))
    return script?.call;
  const entries = Object.entries(Object.getOwnPropertyDescriptors(value)).filter(
    ([, { enumerable }]) => enumerable,
  );
  if (entries.length > 30 || entries.some(([, { get }]) => get)) return undefined;
  const parts = entries.map(([, property]) => sourceOf(property.value, needs, depth + 1));
  if (parts.includes(undefined)) return undefined;
  if (Array.isArray(value)) return `[${parts.join(", ")}]`;
  const pairs = entries.map(([key], place) => `${stepTo(key).replace(/^\.|^\[|\]$/g, "")}: ${parts[place]}`);
  return pairs.length > 0 ? `{ ${pairs.join(", ")} }` : "{}";
}

/** A call as it is written. @param {import("./state.js").Subject} subject @param {string | undefined} owner @param {string} given */
function spelled({ number, kind, code }, owner, given) {
  const { name } = plan.functions[number];
  if (kind === "constructor") return `new ${code.name}(${given})`;
  const head = owner === undefined ? name : `${owner}.${name.split(".").at(-1)}`;
  if (kind === "getter") return head;
  return kind === "setter" ? `${head} = ${given}` : `${head}(${given})`;
}

/** @param {import("./state.js").Subject} subject @param {unknown} owner @param {unknown[]} given @returns {Script | undefined} */
function script(subject, owner, given) {
  const planned = plan.functions[subject.number];
  const isStatic = owner === undefined || typeof owner === "function" || isPlain(owner);
  const needs = isStatic ? [planned] : [];
  const parts = [...(isStatic ? [] : [owner]), ...given].map((value) => sourceOf(value, needs));
  if (parts.includes(undefined) || planned.audience !== "anyone" || parts.join().length > LONGEST_LITERAL)
    return undefined;
  const maker = isStatic ? undefined : parts.shift();
  return { call: spelled(subject, maker && "subject", parts.join(", ")), owner: maker, needs };
}

/**
 * @param {import("./observation.js").Observation} observation
 * @param {any} outcome @param {boolean} hasThrown @param {Record<string, string>} leaves
 * @returns {Check}
 */
function check({ isAwaited, yielded }, outcome, hasThrown, leaves) {
  const literals = Object.entries(leaves).filter(([, text]) =>
    /^(null|undefined|true|false|NaN|-?[\d.]+|"[^…]*")$/.test(text),
  );
  const below = (/** @type {string} */ root) => literals.filter(([path]) => path.startsWith(root));
  /** @type {[string, string][]} */
  const state = below("this").map(([path, text]) => [`subject${path.slice(4)}`, text]);
  /** @type {Script["needs"]} */
  const needs = [];
  const whole = hasThrown || yielded ? undefined : sourceOf(outcome, needs);
  const isWhole = whole !== undefined && needs.length === 0 && whole.length <= LONGEST_LITERAL;
  /** @type {[string, string][]} */
  const result = !isWhole
    ? below("result")
    : outcome === undefined && state.length > 0
      ? []
      : [["result", whole]];
  const error = hasThrown ? String(outcome?.message ?? "") : undefined;
  return { error, equal: [...result, ...state].slice(0, MOST_CHECKS), isAwaited, yields: Boolean(yielded) };
}

/** How a file's tests are written. */
class Style {
  /** @param {string} file */
  constructor(file) {
    this.file = file;
    this.text = record.read(`${record.plan.root}/${file}`);
    this.isModule = /^import\b/m.test(this.text);
    this.library = /\.(to|should)\./.test(this.text)
      ? "chai"
      : /\bexpect\(/.test(this.text)
        ? "expect"
        : "assert";
    if (this.library === "chai" && !/\bexpect\(/.test(this.text)) this.library = "assert";
    this.test = this.text.match(/(?<![.\w])(it|test)\(/)?.[1];
  }

  /** @param {string} binding @param {string} from */
  import(binding, from) {
    const quoted = JSON.stringify(from);
    return this.isModule ? `import ${binding} from ${quoted};` : `const ${binding} = require(${quoted});`;
  }

  /** What the tests write before a name, such as `shop.`, or `undefined` if they do not use it. @param {string} name */
  prefixOf(name) {
    const word = name.replace(/\W/g, "\\$&");
    const bound = new RegExp(
      `^(import|const|let|var)\\b[^=;]*?(?<![\\w$])${word}(?![\\w$]| as |:)[^=;]*(from|= *require)`,
      "m",
    );
    return bound.test(this.text)
      ? ""
      : this.text.match(new RegExp(`(?<![\\w$.])([\\w$]+\\.)${word}[(.]`))?.[1];
  }

  /** @param {string} file */
  pathTo(file) {
    const path = relative(dirname(this.file), file).replace(/^(?!\.\.\/)/, "./");
    const ending = this.text.match(/["']\.\.?\/[^"']*?(\.[cm]?[jt]sx?)?["']/)?.[1] ?? "";
    return path.replace(/\.[cm]?[jt]sx?$/, (own) => (ending && !/ts/.test(own) ? own : ending));
  }

  /** @param {string} expression @param {string} value */
  equal(expression, value) {
    if (this.library === "assert") return `assert.deepStrictEqual(${expression}, ${value});`;
    return `expect(${expression}).${this.library === "chai" ? "to.deep.equal" : "toEqual"}(${value});`;
  }

  /** @param {string} call @param {string} message @param {boolean} isAwaited */
  throws(call, message, isAwaited) {
    const text = JSON.stringify(message);
    if (this.library === "assert")
      return `${isAwaited ? "await assert.rejects" : "assert.throws"}(() => ${call}, { message: ${text} });`;
    if (this.library === "expect")
      return isAwaited
        ? `await expect(${call}).rejects.toThrow(${text});`
        : `expect(() => ${call}).toThrow(${text});`;
    return isAwaited
      ? this.equal(`await ${call}.catch((error) => error.message)`, text)
      : `expect(() => ${call}).to.throw(${text});`;
  }
}

/** @type {Map<string, Style>} */
const styles = new Map();

/** @param {Style} style @param {string} call @param {Check} wanted */
function assertions(style, call, { error, equal, isAwaited, yields }) {
  const used = yields ? `${isAwaited ? "Array.fromAsync" : "Array.from"}(${call})` : call;
  if (error !== undefined) return [style.throws(used, error, isAwaited)];
  const value = isAwaited ? `await ${used}` : used;
  if (equal.length === 1 && equal[0][0] === "result") return [style.equal(value, equal[0][1])];
  const usesResult = equal.some(([path]) => path.startsWith("result"));
  return [`${usesResult ? "const result = " : ""}${value};`, ...equal.map((pair) => style.equal(...pair))];
}

/**
 * @param {string} file @param {import("../protocol.js").WatchedFunction} planned @param {Script} how @param {Check} wanted
 * @returns {import("../protocol.js").Example}
 */
function written(file, planned, how, wanted) {
  const style = styles.get(file) ?? new Style(file);
  styles.set(file, style);
  const imports = new Set();
  let lines = [
    ...(how.owner ? [`const subject = ${how.owner};`] : []),
    ...assertions(style, how.call, wanted),
  ];
  for (const [name, from] of new Map(how.needs.map((need) => [need.name.split(".")[0], need.file]))) {
    const prefix = style.prefixOf(name);
    if (prefix === undefined) imports.add(style.import(`{ ${name} }`, style.pathTo(from)));
    const use = new RegExp(`(?<![\\w$."])(?=${name.replace(/\W/g, "\\$&")}[(.])`, "g");
    lines = lines.map((line) => line.replace(use, () => prefix ?? ""));
  }
  if (style.library === "assert" && style.prefixOf("assert") !== "")
    imports.add(style.import("assert", "node:assert"));
  if (!style.test && style.text.includes("node:test")) imports.add(style.import("{ test }", "node:test"));
  let name = `${planned.name} as it now answers`;
  while (style.text.includes(name)) name += " too";
  const opening = `${style.test ?? "test"}(${JSON.stringify(name)}, ${wanted.isAwaited ? "async " : ""}() => {`;
  const test = [opening, ...lines.map((line) => `  ${line}`), "});"];
  return {
    file,
    name,
    text: withoutSecrets([...imports, ...(imports.size > 0 ? [""] : []), ...test].join("\n")),
  };
}

module.exports = { check, made, script, spelled, written };
