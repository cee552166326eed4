// Native bundlers read files without Node. While one is at work, the text with probes lies on disk.
"use strict";

const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { ID, RUN, plan } = require("./record.js");

const { copyFileSync, mkdirSync, readdirSync, rmdirSync, statSync, utimesSync } = fs;
/** Holds the files as they were, and a folder for each bundler that is at work. */
const STATE = `${RUN}/out/on-disk`;
const MOST_WAITS = 2000;
/** The addons of bundlers and compilers that open files themselves. */
const NATIVE = /\/(@rolldown|@rspack|@swc|@farmfe)[/+][^/]*\/.*\.node$/;
/** Vite has esbuild bundle its own settings and the project's packages, neither of which is measured that way. */
const VITES_PLUGINS = /^(externalize-deps|vite:dep-)/;

/** Builds may run side by side. @param {() => void} action */
function alone(action) {
  const turn = `${STATE}/turn`;
  // If the holder was killed, the wait ends all the same.
  for (let wait = 0; wait < MOST_WAITS && !tryToMake(turn); wait += 1) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  }
  try {
    action();
  } finally {
    fs.rmSync(turn, { recursive: true, force: true });
  }
}

/** @param {string} folder */
function tryToMake(folder) {
  try {
    mkdirSync(folder);
    return true;
  } catch {
    return false;
  }
}

/** Copies a file with its time, so that an incremental build sees no edit. @param {string} from @param {string} to */
function copy(from, to) {
  const { atime, mtime } = statSync(from);
  copyFileSync(from, to);
  utimesSync(to, atime, mtime);
}

/** @param {string} path */
const sizeOf = (path) => statSync(path, { throwIfNoEntry: false })?.size;
const files = Object.entries(plan.files).map(([path, { size, text }], number) => ({
  path,
  size,
  probed: `${RUN}/${text}`,
  kept: `${STATE}/file-${number}`,
}));
let holds = 0;

/** Puts the probed text on disk, and returns what takes it away again. A file that was rewritten is left alone. */
function putOnDisk() {
  const hold = `${STATE}/hold-${ID}-${holds++}`;
  mkdirSync(hold, { recursive: true });
  alone(() => {
    for (const file of files.filter(({ path, size }) => sizeOf(path) === size)) {
      if (sizeOf(file.kept) === undefined) copy(file.path, file.kept);
      copyFileSync(file.probed, file.path);
    }
  });
  return () =>
    alone(() => {
      rmdirSync(hold);
      if (readdirSync(STATE).some((name) => name.startsWith("hold-"))) return;
      for (const { path, probed, kept } of files) {
        if (sizeOf(path) === sizeOf(probed) && sizeOf(kept) !== undefined) copy(kept, path);
      }
    });
}

/** @template T @param {() => T} build @returns {T} */
function whileOnDisk(build) {
  const restore = putOnDisk();
  let result;
  try {
    result = build();
    return result instanceof Promise ? /** @type {T} */ (result.finally(restore)) : result;
  } finally {
    if (!(result instanceof Promise)) restore();
  }
}

/** Returns what esbuild's module, just loaded, is to export. @param {any} esbuild */
function adaptEsbuild(esbuild) {
  const isVites = (/** @type {any} */ options) =>
    options?.plugins?.some((/** @type {any} */ plugin) => VITES_PLUGINS.test(plugin?.name));
  const wrap = (/** @type {string} */ name) => (/** @type {unknown} */ options) =>
    isVites(options) ? esbuild[name](options) : whileOnDisk(() => esbuild[name](options));
  /** @param {unknown} options */
  async function context(options) {
    const made = await esbuild.context(options);
    return isVites(options) ? made : { ...made, rebuild: () => whileOnDisk(made.rebuild) };
  }
  const adapted = { ...esbuild, build: wrap("build"), buildSync: wrap("buildSync"), context };
  return Object.defineProperty(Object.assign(adapted, { default: adapted }), "__esModule", { value: true });
}

/** No call shows when an addon reads, so the probed text stays until its process ends. @param {string} addon */
function noteAddon(addon) {
  if (NATIVE.test(addon) && holds === 0) process.on("exit", putOnDisk());
}

/** Runs the program that comes next on PATH. @param {string[]} command */
function standIn([program, ...rest]) {
  const PATH = process.env.PATH?.replaceAll(`${__dirname}/bundlers:`, "");
  const ended = whileOnDisk(() =>
    spawnSync(program, rest, { stdio: "inherit", env: { ...process.env, PATH } }),
  );
  if (ended.error) console.error(`${program}: not found`);
  process.exitCode = ended.status ?? 127;
}

if (require.main === module) standIn(process.argv.slice(2));

module.exports = { adaptEsbuild, noteAddon };
