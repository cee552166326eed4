// Reports the installed packages that the tests load.
"use strict";

const { readFileSync } = require("node:fs");
const { resolve } = require("node:path");
const { plan, emit } = require("./record.js");

const IN_A_PACKAGE = /^(.*\/node_modules\/(?:@[^/]+\/)?[^/.][^/]*)\//;
/** Tools read manifests and types without loading anything. */
const NOT_CODE = /(\/package\.json|\.d\.[cm]?ts|\.map)$/;

const linked = plan.linkedPackages.map((folder) => resolve(plan.root, folder));
const seen = new Set();

/** @param {string} path The full path of a file that is about to be read. */
function noteLoad(path) {
  if (!plan.reportsPackages || NOT_CODE.test(path)) return;
  const folder = IN_A_PACKAGE.exec(path)?.[1] ?? linked.find((start) => path.startsWith(`${start}/`));
  if (folder === undefined || seen.has(folder)) return;
  seen.add(folder);
  try {
    const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    emit({ event: "loaded", packages: [`${name} ${version}`] });
  } catch {
    // A folder without a manifest is no package that a change could name.
  }
}

module.exports = { noteLoad };
