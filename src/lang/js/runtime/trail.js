// Reports the files of tests that start a process, for `--reuse`. Such a process may read anything.
"use strict";

const childProcess = /** @type {any} */ (require("node:child_process"));
const { syncBuiltinESMExports } = require("node:module");
const { emit } = require("./record.js");

/** The file whose tests are running, until it has been reported. @type {string | undefined} */
let unreported;

/** @param {any} holder @param {string} name */
function wrap(holder, name) {
  const real = holder[name];
  holder[name] = function (/** @type {unknown[]} */ ...parameters) {
    if (unreported) emit({ event: "startedProcess", file: unreported, name: null });
    unreported = undefined;
    return real.apply(this, parameters);
  };
}

wrap(childProcess.ChildProcess.prototype, "spawn");
for (const name of ["spawnSync", "execSync", "execFileSync"]) wrap(childProcess, name);
syncBuiltinESMExports();

/** @param {string} [file] The file whose tests run from now on, if any. */
function follow(file) {
  unreported = file;
}

module.exports = { follow };
