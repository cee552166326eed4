// Tells an error that shows a fault in the code from one that the code, or the test, means.
"use strict";

const { isNativeError } = require("node:util").types;

/** What the engine throws at code that cannot work. A subclass is the project's own, and so is meant. */
const CRASHES = ["ReferenceError", "TypeError"];
/** The text that a test looks for in an error, as in `toThrow("no such size")`. */
const WANTED_TEXT = /(?:[tT]hrow\w*\(|\b(?:message|code):)\s*(["'`])(.+?)\1/g;
/** A regular expression that is an argument or a property's value. */
const WANTED_PATTERN = /[(,:]\s*\/((?:\\.|[^/\n])+)\/([ims]*)\s*[,)}]/g;

/** @param {string} line */
const indentOf = (line) => line.search(/\S/);

/**
 * The text of a test. If its title was computed, that of the nearest group whose title is written out.
 * @param {string} file The text of the test's file.
 * @param {string[]} titles
 */
function textOfTest(file, titles) {
  let text = file;
  for (const title of titles) {
    const lines = text.split("\n");
    const found = lines.findIndex((line) =>
      [..."\"'`"].some((quote) => line.includes(quote + title + quote)),
    );
    if (found < 0) break;
    // A formatter may put each argument of the call on a line of its own.
    const first = found > 0 && /^\s*["'`]/.test(lines[found]) ? found - 1 : found;
    const isOutside = (/** @type {string} */ line) =>
      line.trim() !== "" && indentOf(line) <= indentOf(lines[first]);
    const end = lines.findIndex((line, number) => number > found && isOutside(line));
    text = lines.slice(first, end < 0 ? undefined : end).join("\n");
  }
  return text;
}

/** @param {string} source @param {string} flags @param {string} text */
function matches(source, flags, text) {
  try {
    return new RegExp(source, flags).test(text);
  } catch {
    // What looked like a regular expression was none.
    return false;
  }
}

/**
 * Whether the error is a crash that the running test does not expect, by its class or by its message.
 * @param {any} error
 * @param {() => string} readTest Gives the text of the running test.
 */
function isUnexpectedCrash(error, readTest) {
  // Tests may run in a realm of their own, so the class is known by its name.
  const name = isNativeError(error) ? Object.getPrototypeOf(error)?.constructor?.name : undefined;
  if (!CRASHES.includes(name)) return false;
  const test = readTest();
  const said = `${error.code ?? ""}\n${error.message}`;
  return !(
    new RegExp(`\\b${name}\\b`).test(test) ||
    [...test.matchAll(WANTED_TEXT)].some(([, , text]) => said.includes(text)) ||
    [...test.matchAll(WANTED_PATTERN)].some(([, source, flags]) => matches(source, flags, error.message))
  );
}

module.exports = { isUnexpectedCrash, textOfTest };
