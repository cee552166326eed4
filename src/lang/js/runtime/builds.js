// Reports a build that the tests load, if it came with the tree and the run did not make it again.
"use strict";

const { readdirSync, statSync } = require("node:fs");
const { RUN, plan, emit } = require("./record.js");

/** The builds that nothing has loaded yet, by the start of their files' paths. */
const unloaded = new Map(Object.keys(plan.builds).map((folder) => [`${plan.root}/${folder}/`, folder]));

/**
 * An incremental build writes only what changed, so one new file shows that it ran.
 * @param {string} folder
 */
function wasMadeByTheRun(folder) {
  const begun = statSync(`${RUN}/plan/tests.json`).mtimeMs;
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const isNew = (/** @type {string} */ name) =>
    (statSync(`${folder}/${name}`, { throwIfNoEntry: false })?.mtimeMs ?? 0) > begun;
  return names.some((name) => /\.[cm]?js$/.test(name) && isNew(name));
}

/** @param {string} path The full path of a file that is about to be read. */
function noteRead(path) {
  for (const [start, folder] of unloaded) {
    if (!path.startsWith(start) || !/\.[cm]?js$/.test(path)) continue;
    if (!statSync(path, { throwIfNoEntry: false })) continue;
    unloaded.delete(start);
    if (!wasMadeByTheRun(start)) emit({ event: "staleBuild", folder, file: plan.builds[folder] });
  }
}

module.exports = { noteRead };
