// Sees the files that a call writes, and stops a call on a made-up input before it has any effect.
"use strict";

const { createHook } = require("node:async_hooks");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { basename, resolve } = require("node:path");
const { RUN, read } = require("../record.js");
const { shortened } = require("./texts.js");
const { currentTrial, openObservations } = require("./state.js");

const WRITES = ["writeFile", "appendFile", "createWriteStream"];
const OTHER_CHANGES =
  "chmod chown copyFile cp link mkdir mkdtemp rename rm rmdir symlink truncate unlink utimes write writev close".split(
    " ",
  );
const PROGRAMS = ["spawn", "spawnSync", "exec", "execSync", "execFile", "execFileSync", "fork"];

function stopTrial() {
  const trial = currentTrial();
  if (!trial) return;
  trial.hadEffect = true;
  throw new Error("a call on a made-up input may have no effect");
}

/** @param {unknown} path */
function noteWrite(path) {
  if (typeof path === "string" && path.startsWith(RUN ?? "")) return;
  stopTrial();
  if (typeof path !== "string" || /^\/dev\/|\.log$/.test(path)) return;
  for (const observation of openObservations()) observation.files.add(resolve(path));
}

/** @param {any} holder @param {string} name @param {(...given: any[]) => void} look */
function before(holder, name, look) {
  const real = holder[name];
  if (typeof real !== "function") return;
  holder[name] = new Proxy(real, {
    apply(target, receiver, given) {
      look(...given);
      return Reflect.apply(target, receiver, given);
    },
  });
}

function install() {
  for (const [holder, ending] of [
    [fs, ""],
    [fs, "Sync"],
    [fs.promises, ""],
  ]) {
    for (const name of WRITES) before(holder, name + ending, noteWrite);
    // Node reads a file through `closeSync`, and prints through `writeSync`.
    const changes = OTHER_CHANGES.filter((name) => !(ending && /^(write|close)/.test(name)));
    for (const name of changes) before(holder, name + ending, stopTrial);
    for (const name of ["rename", "copyFile", "link"])
      before(holder, name + ending, (_, to) => noteWrite(to));
    before(holder, `open${ending}`, (path, flags) => /^[aw]|\+/.test(String(flags)) && noteWrite(path));
  }
  for (const name of PROGRAMS) before(require("node:child_process"), name, stopTrial);
  before(require("node:net").Socket.prototype, "connect", stopTrial);
  before(require("node:net").Server.prototype, "listen", stopTrial);
  for (const name of ["exit", "kill", "chdir"]) before(process, name, stopTrial);
  syncBuiltinESMExports();
}

/** While it is enabled, a trial keeps the timers that it sets, so that they can be cleared. */
const timerWatch = createHook({
  init(_id, type, _trigger, resource) {
    if (type === "Timeout") currentTrial()?.leftovers.push(resource);
  },
});

/** What the files now hold, without their folders, which may be temporary. @param {Set<string>} files */
function contentsOf(files) {
  const written = [...files].filter((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
  return Object.fromEntries(
    written.map((file) => [
      `the file \`${shortened(basename(file))}\``,
      shortened(JSON.stringify(read(file))),
    ]),
  );
}

module.exports = { install, timerWatch, contentsOf };
