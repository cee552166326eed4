// Lists the suite: with the project's test scripts, and then with each runner that they did not start.
// The arguments name the runners that the user's command started.
"use strict";

const { spawnSync } = require("node:child_process");
const { readdirSync } = require("node:fs");
const { RUN, plan, read } = require("./record.js");

/** @param {string} command */
const run = (command) => spawnSync(command, { shell: true, stdio: "inherit" });

/** @param {string} runner */
function hasBegun(runner) {
  const files = readdirSync(`${RUN}/out`).filter((name) => name.startsWith("events-js-"));
  return files.some((name) => read(`${RUN}/out/${name}`).includes(`"runner":"${runner}"`));
}

plan.scripts.forEach(run);
const wanted = new Set(process.argv.slice(2));
for (const { name, command, isDetected } of plan.runners) {
  const isInSuite = wanted.has(name) || (isDetected && plan.scripts.length === 0);
  if (isInSuite && !hasBegun(name)) run(command);
}
