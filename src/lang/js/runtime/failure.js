// Says why a test failed, from what it threw. That may be any value, or a runner's copy of an error.
"use strict";

const MESSAGE_LIMIT = 4000;
const MOST_FRAMES = 5;
const MOST_CAUSES = 20;
const NO_NETWORK = ["ENOTFOUND", "EAI_AGAIN", "ECONNREFUSED", "ENETUNREACH"];

/** @param {any} error */
function headingOf(error) {
  if (error?.message === undefined) return String(error ?? "");
  return `${error.name ?? "Error"}: ${error.message}`;
}

/** The lines of the stack that are in the project's own code. @param {any} error */
function ownFrames(error) {
  const lines = String(error?.stack ?? "").split("\n");
  return lines.filter((line) => /^\s+at /.test(line) && !/node_modules|node:|verdiff/.test(line));
}

/** @param {any} error */
const isAssertion = (error) =>
  error?.code === "ERR_ASSERTION" ||
  /AssertionError/.test(error?.name) ||
  error?.matcherResult !== undefined ||
  // Snapshots and some matchers throw a plain `Error`, which only its words tell from a crash.
  /^(Snapshot .*mismatched|\S*(expect|assert)\S*\()/.test(error?.message);

/**
 * Libraries wrap the system's errors in their own, so the causes count too.
 * @param {any} error
 * @returns {import("./protocol.js").Withheld | null}
 */
function withheld(error) {
  const waiting = [error];
  // Causes may form a circle.
  for (let count = 0; count < MOST_CAUSES && waiting.length > 0; count += 1) {
    const { code, path, cause, errors } = waiting.shift() ?? {};
    if (NO_NETWORK.includes(code)) return { kind: "network" };
    if (typeof path === "string" && path.startsWith("/")) {
      if (code === "EROFS") return { kind: "writingTo", path };
      if (code === "ENOENT") return { kind: "path", path };
    }
    if (cause) waiting.push(cause);
    if (Array.isArray(errors)) waiting.push(...errors.slice(0, MOST_CAUSES));
  }
  return null;
}

/** @param {any} error @returns {import("./protocol.js").Failure} */
function describeFailure(error) {
  const heading = headingOf(error).slice(0, MESSAGE_LIMIT);
  const frames = new Set(ownFrames(error).slice(0, MOST_FRAMES));
  return {
    kind: isAssertion(error) ? "assertion" : "crash",
    errorClass: typeof error?.name === "string" ? error.name : null,
    summary: heading.split("\n").find((line) => line.trim() !== "") ?? heading,
    message: [heading, ...frames].join("\n"),
    withheld: withheld(error),
  };
}

module.exports = { describeFailure };
