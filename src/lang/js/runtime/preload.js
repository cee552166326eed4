// Runs first in every Node process of a run, and starts the adapter that the process needs.
"use strict";

/** Packages that check source or pack it, and must see it as it is written. */
const CHECKERS =
  /\/node_modules\/(eslint|prettier|xo|standard|semistandard|ts-standard|neostandard|jshint|tslint|tsd|knip|vue-tsc|svelte-check|cspell|flow-bin|npm|pnpm|yarn|corepack)\/|\/(yarn|pnpm)[\w.-]*\.c?js$/;

/** The script that the process runs. In a worker thread there may be none. */
function mainScript() {
  try {
    return require.resolve(require("node:path").resolve(process.argv[1]));
  } catch {
    return "";
  }
}

/** Yarn puts a `node` of its own first on PATH, which would get ahead of ours. */
function keepStandInFirst() {
  const prototype = /** @type {any} */ (require("node:child_process").ChildProcess.prototype);
  const { spawn } = prototype;
  prototype.spawn = function (/** @type {{ envPairs: string[] }} */ options) {
    options.envPairs = options.envPairs.map((pair) => pair.replace(/^PATH=/, `PATH=${__dirname}/bin:`));
    return spawn.call(this, options);
  };
}

/** Jest and mocha are started in many ways, so they are known by the modules that they load. */
function watchForRunners() {
  const { prototype } = /** @type {any} */ (require("node:module"));
  const { load } = prototype;
  /** @this {NodeJS.Module} @param {string} filename */
  prototype.load = function (filename) {
    load.call(this, filename);
    if (/\/(jest-runner|jest-circus|@jest\/reporters)\//.test(filename))
      this.exports = require("./jest.js").adapt(this);
    if (/\/node_modules\/mocha\/lib\/mocha\.c?js$/.test(filename)) require("./mocha.js").adapt(this.exports);
  };
}

function main() {
  const script = mainScript();
  const { isMainThread } = require("node:worker_threads");
  if (/\byarn\b[^/]*$|corepack/.test(script)) keepStandInFirst();
  const onlyChecksTypes = /\/typescript\/bin\/tsc$/.test(script) && process.argv.includes("--noEmit");
  if (CHECKERS.test(script) || onlyChecksTypes) return;
  if (/\/node_modules\/(c8|nyc)\/bin\//.test(script)) {
    // Their thresholds would count the probes' own branches.
    require("./session.js").dropOptions(/^--(100|check-coverage)$/, /^$/);
    process.argv.splice(2, 0, "--check-coverage=false");
  }

  const { owner, expose, relative } = require("./record.js");
  expose(globalThis);
  require("./swap.js").install();
  // A runner that a test starts is part of that test, and its results are not the suite's.
  if (owner) return;
  if (/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(script) && isMainThread)
    return require("./vitest.js").prepare();
  if (process.env.VITEST && !relative(script)) return require("./vitest.js").adaptWorker();
  if (/\/jest(-cli)?\/bin\/jest\.js$/.test(script) && isMainThread) require("./jest.js").prepare();
  if (/\/mocha\/bin\/_?mocha(\.js)?$/.test(script))
    require("./session.js").dropOptions(/^(-w|--watch)$/, /^$/);
  watchForRunners();
  const isUnderRunner = process.env.NODE_TEST_CONTEXT !== undefined;
  if (isMainThread && relative(script) && (isUnderRunner || !process.execArgv.includes("--test"))) {
    require("./node-test.js").adapt(script, isUnderRunner);
  }
}

if (process.env.VERDIFF_RUN) main();
