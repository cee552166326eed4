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

/** A package manager puts folders first on PATH, which would get ahead of our stand-ins. @param {string} folder */
function keepFirstOnPath(folder) {
  const prototype = /** @type {any} */ (require("node:child_process").ChildProcess.prototype);
  const { spawn } = prototype;
  prototype.spawn = function (/** @type {{ envPairs: string[] }} */ options) {
    options.envPairs = options.envPairs.map((pair) => pair.replace(/^PATH=/, `PATH=${__dirname}/${folder}:`));
    return spawn.call(this, options);
  };
}

/**
 * Calls `listen` with each CommonJS module that has been through a step of its loading.
 * @param {"load" | "_compile"} step @param {(module: NodeJS.Module) => void} listen
 */
function after(step, listen) {
  const { prototype } = /** @type {any} */ (require("node:module"));
  const own = prototype[step];
  prototype[step] = function (/** @type {unknown[]} */ ...parameters) {
    const result = own.apply(this, parameters);
    listen(this);
    return result;
  };
}

/** A runner may use a bundler's addon to transform text, and then reads the files itself. @param {boolean} isRunner */
function watchForPackages(isRunner) {
  const { plan, isTesting } = require("./record.js");
  // Babel swaps the cache of modules as it loads, so this cannot wait until it is needed.
  const { noteLoad } = require("./packages.js");
  const hasProbes = Object.keys(plan.files).length > 0;
  after("load", ({ filename }) => {
    if (isTesting()) noteLoad(filename);
    else if (hasProbes && !isRunner && filename.endsWith(".node"))
      require("./bundlers.js").noteAddon(filename);
  });
  // What an ES module imports is settled before `load` returns.
  after("_compile", (module) => {
    if (hasProbes && module.filename?.endsWith("/esbuild/lib/main.js"))
      module.exports = require("./bundlers.js").adaptEsbuild(module.exports);
  });
}

/** Jest and mocha are started in many ways, so they are known by the modules that they load. */
function watchForRunners() {
  after("load", (module) => {
    if (/\/(jest-runner|jest-circus|@jest\/reporters)\//.test(module.filename))
      module.exports = require("./jest.js").adapt(module);
    if (/\/node_modules\/mocha\/lib\/mocha\.c?js$/.test(module.filename))
      require("./mocha.js").adapt(module.exports);
  });
}

function main() {
  const script = mainScript();
  const { isMainThread } = require("node:worker_threads");
  if (/\byarn\b[^/]*$|corepack/.test(script)) keepFirstOnPath("bin");
  if (/\b(npm|npx|pnpm|yarn)\b[^/]*$|corepack/.test(script)) keepFirstOnPath("bundlers");
  // pnpm empties these for its scripts, and a pnpm that one of them starts would then try to download.
  for (const name of ["npm_config_verify_deps_before_run", "npm_config_manage_package_manager_versions"]) {
    if (/\bpnpm\b[^/]*$/.test(script)) process.env[name] = "false";
  }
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
  const isNodesRunner = process.execArgv.includes("--test");
  const isUnderRunner = process.env.NODE_TEST_CONTEXT !== undefined;
  watchForPackages(isNodesRunner || isUnderRunner);
  // A runner that a test starts is part of that test, and its results are not the suite's.
  if (owner) return;
  if (/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(script) && isMainThread)
    return require("./vitest.js").prepare();
  if (process.env.VITEST && !relative(script)) return require("./vitest.js").adaptWorker();
  if (/\/jest(-cli)?\/bin\/jest\.js$/.test(script) && isMainThread) require("./jest.js").prepare();
  if (/\/mocha\/bin\/_?mocha(\.js)?$/.test(script))
    require("./session.js").dropOptions(/^(-w|--watch)$/, /^$/);
  watchForRunners();
  if (!isMainThread) return;
  if (isNodesRunner && !isUnderRunner) {
    const options = `${process.execArgv.join(" ")} ${process.env.NODE_OPTIONS}`;
    if (/-test-isolation[= ]none\b/.test(options)) require("./node-test.js").adaptSharedProcess();
    else require("./node-test.js").adaptParent();
  } else if (relative(script)) require("./node-test.js").adaptFile(script, isUnderRunner);
}

if (process.env.VERDIFF_RUN) main();
