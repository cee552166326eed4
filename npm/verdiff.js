#!/usr/bin/env node
// Starts the binary that this package carries for the present system, and ends as that does.

const { spawn } = require("node:child_process");
const { existsSync } = require("node:fs");
const { constants } = require("node:os");

const NO_VERDICT = 2;
const system = `${process.platform}-${process.arch}`;
const binary = `${__dirname}/binaries/${system}/verdiff`;

/** @param {string} cause */
function refuse(cause) {
  console.error(`error: ${cause}\nnext: Install verdiff with Cargo.`);
  process.exit(NO_VERDICT);
}

if (!existsSync(binary)) refuse(`this package has no verdiff for ${system}`);
const verdiff = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => verdiff.kill(signal));
}
verdiff.on("error", (error) => refuse(`verdiff does not start on this system: ${error.message}`));
verdiff.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
