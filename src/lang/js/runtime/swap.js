// Hands out a file's probed text to the tools that load it. The file on disk stays as the change made it.
"use strict";

const fs = require("node:fs");
const { resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const { noteRead } = require("./builds.js");
const { noteLoad } = require("./packages.js");
const { RUN, plan, testPlan, emit, isTesting, relative } = require("./record.js");

const { statSync } = fs;
/** For each watched file's full path, its path in the project. */
const watched = new Map(plan.watched.map((file) => [`${plan.root}/${file}`, file]));

/** The project's file that asked for a read, unless it was a package or Node's own loader. */
function reader() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, {
    stackTraceLimit: 12,
    prepareStackTrace: (/** @type {Error} */ _, /** @type {unknown} */ frames) => frames,
  });
  const frames = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const files = frames.map((frame) => frame.getFileName() ?? "");
  const isPlumbing = (/** @type {string} */ file) =>
    !file || file === __filename || /^node:(internal\/)?(fs|util)/.test(file);
  const file = files.find((caller) => !isPlumbing(caller)) ?? "";
  return relative(file.startsWith("file:") ? fileURLToPath(file) : file);
}

/** @param {unknown} path @param {boolean} swaps */
function redirect(path, swaps) {
  const isUrl = path instanceof URL && path.protocol === "file:";
  if (typeof path !== "string" && !isUrl) return path;
  const file = typeof path === "string" ? resolve(path) : fileURLToPath(path);
  if (swaps && isTesting()) {
    noteRead(file);
    noteLoad(file);
  }
  // A later change may edit any file of source that the suite reads as text.
  const watchedFile = watched.get(file) ?? (testPlan.follow && plan.files[file] ? relative(file) : undefined);
  if (watchedFile !== undefined) {
    const by = reader();
    if (by) emit({ event: "opened", file: watchedFile, by });
  }
  const probed = swaps && plan.files[file];
  // A test that reads source as text, or has rewritten the file, gets what is on disk.
  const isLoaded = probed && statSync(file, { throwIfNoEntry: false })?.size === probed.size && !reader();
  return isLoaded ? `${RUN}/${probed.text}` : path;
}

/** @param {any} holder @param {string} name @param {(second: unknown) => boolean} swaps */
function wrap(holder, name, swaps) {
  const real = holder[name];
  const { [name]: wrapper } = {
    [name](/** @type {unknown} */ path, /** @type {unknown[]} */ ...rest) {
      return real.call(this, redirect(path, swaps(rest[0])), ...rest);
    },
  };
  holder[name] = Object.defineProperties(wrapper, Object.getOwnPropertyDescriptors(real));
}

function install() {
  const hasFiles = Object.keys({ ...plan.files, ...plan.builds }).length > 0;
  if (watched.size === 0 && !hasFiles && !plan.reportsPackages) return;
  wrap(fs, "readFileSync", () => true);
  wrap(fs, "readFile", () => true);
  wrap(fs.promises, "readFile", () => true);
  // Node's loader of ES modules keeps its own `readFileSync`, which opens files through this.
  wrap(fs, "openSync", (flags) => flags === "r");
  if (watched.size > 0 || testPlan.follow) {
    wrap(fs, "createReadStream", () => false);
    wrap(fs.promises, "open", () => false);
  }
}

module.exports = { install };
