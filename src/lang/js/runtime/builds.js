// Reports a build that the tests load, if it came with the tree and the run did not make it again.
"use strict";

const { readdirSync, statSync } = require("node:fs");
const { basename } = require("node:path");
const { RUN, plan, emit } = require("./record.js");

const SCRIPT = /\.[cm]?js$/;

/** The builds that are not yet known to be old or new, by the start of their files' paths. */
const undecided = new Map(Object.keys(plan.builds).map((folder) => [`${plan.root}/${folder}/`, folder]));

/** @param {string} path */
const stemOf = (path) => basename(path).replace(/\.\w+$/, "");

/** Whether a file exists, and is older than the run. @param {string} path */
function isOld(path) {
  const modified = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Number.POSITIVE_INFINITY;
  return modified <= statSync(`${RUN}/plan/tests.json`).mtimeMs;
}

/**
 * An incremental build leaves most files alone, and writes one that is named for the changed source.
 * @param {string} start @param {string} source
 */
function wasUpdated(start, source) {
  const names = readdirSync(start, { recursive: true, encoding: "utf8" });
  return names.some((name) => SCRIPT.test(name) && stemOf(name) === stemOf(source) && !isOld(start + name));
}

/** @param {string} path The full path of a file that is about to be read. */
function noteRead(path) {
  for (const [start, folder] of undecided) {
    if (!path.startsWith(start) || !SCRIPT.test(path) || !isOld(path)) continue;
    undecided.delete(start);
    const file = plan.builds[folder];
    if (!wasUpdated(start, file)) emit({ event: "staleBuild", folder, file });
  }
}

module.exports = { noteRead };
