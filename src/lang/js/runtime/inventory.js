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
const commands = new Map([["node:test", "node --test"], ...plan.runners]);
const installed = plan.scripts.length > 0 ? [] : plan.runners.map(([name]) => name);
for (const runner of new Set([...process.argv.slice(2), ...installed])) {
  const command = commands.get(runner);
  if (command && !hasBegun(runner)) run(command);
}
