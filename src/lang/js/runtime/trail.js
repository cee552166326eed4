// Reports, for `--reuse`, the files of tests that depend on source in a way that no probe sees.
"use strict";

const childProcess = /** @type {any} */ (require("node:child_process"));
const { syncBuiltinESMExports } = require("node:module");
const { emit } = require("./record.js");

/** The file whose tests are running, until it has been reported. @type {string | undefined} */
let unreported;

function noteOpaque() {
  if (unreported) emit({ event: "opaque", file: unreported, name: null });
  unreported = undefined;
}

/** A process may read anything. @param {any} holder @param {string} name */
function wrap(holder, name) {
  const real = holder[name];
  holder[name] = function (/** @type {unknown[]} */ ...parameters) {
    noteOpaque();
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

module.exports = { follow, noteOpaque };
