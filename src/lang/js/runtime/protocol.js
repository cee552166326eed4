// The types of the plan that verdiff writes, and of the events that go back. docs/protocol.md explains them.
// Only tsc reads this file.
"use strict";

/**
 * `plan/tests.json`: which tests to run, in every language.
 * @typedef {object} TestPlan
 * @property {Record<string, string[] | null> | null} only The tests to run by file, or null for all.
 * @property {string[]} exclude Globs of tests that are no part of the suite.
 * @property {boolean} trustConfigured Tests that the project's settings leave out are no part of it either.
 * @property {boolean} listOnly Tests are to be listed and not run.
 * @property {boolean} follow The ways in which one test can bear on another are to be reported.
 */

/**
 * `plan/js.json`: what every Node process needs.
 * @typedef {object} Plan
 * @property {string} root The project's folder.
 * @property {Record<string, Substitute>} files What to load in place of each file.
 * @property {number} slots The size of the probe map.
 * @property {boolean} plain The command is the project's own, with nothing added.
 * @property {boolean} mutated A mutant is switched on.
 * @property {boolean} recordsCalls Calls are to be recorded, as `plan/calls.json` says.
 * @property {string[]} watched Files whose opening is to be reported.
 * @property {Record<string, string>} builds Folders of built code, each with a changed file of its package.
 * @property {boolean} reportsPackages The packages that the tests load are to be reported.
 * @property {string[]} linkedPackages The project's own folders that are installed as packages.
 * @property {string[]} dropped The variables that the sandbox dropped.
 * @property {string[]} scripts The project's own test commands.
 * @property {Runner[]} runners The runners that can be started without a script.
 *
 * @typedef {object} Substitute
 * @property {number} size The size that the file has on disk until a test rewrites it.
 * @property {string} text Where the probed text lies, from the run's folder.
 *
 * @typedef {object} Runner
 * @property {string} name
 * @property {string} command It starts the runner with nothing that selects tests.
 * @property {boolean} isDetected The project installs it or imports it.
 */

/**
 * `plan/calls.json`: how to record the calls of the watched functions, in every language.
 * @typedef {{ functions: WatchedFunction[], triesNearby: boolean, secrets: string[] }} CallPlan
 *
 * @typedef {object} WatchedFunction
 * @property {string} file
 * @property {string} name
 * @property {"anyone" | "outsiders" | "nobody"} audience
 * @property {boolean} isChanged
 * @property {boolean} leadsToTheChange
 * @property {unknown[]} constants
 *
 * @typedef {"returned" | "raised" | "crashed" | "rejected" | "tooSlow" | "hasEffects"} Ending
 * @typedef {{ file: string, name: string, text: string }} Example
 *
 * @typedef {object} Answer
 * @property {string} call
 * @property {Ending} ending
 * @property {string} shown
 * @property {Record<string, string>} values
 * @property {Record<string, string>} changes
 * @property {string} private
 * @property {string} footing
 * @property {number[]} entered
 * @property {Example | null} example
 *
 * @typedef {object} Call
 * @property {"call"} event
 * @property {number} function
 * @property {string} file
 * @property {string} test
 * @property {string | null} row
 * @property {Record<string, string>} input
 * @property {Answer} answer
 * @property {Record<string, Answer>} nearby
 * @property {number} unrecorded
 */

/**
 * @typedef {"notRun" | "skipped" | "expectedFailure" | "passed" | "failed" | "uncollectable"} Outcome
 * @typedef {{ kind: "network" } | { kind: "path" | "writingTo", path: string }} Withheld
 *
 * @typedef {object} Failure
 * @property {"assertion" | "notRaised" | "crash"} kind
 * @property {string | null} errorClass
 * @property {string} summary
 * @property {string} message
 * @property {Withheld | null} withheld
 *
 * @typedef {object} ListedTest
 * @property {string} file
 * @property {string | null} name Null stands for the whole file.
 * @property {string | null} row
 *
 * @typedef {object} Begin
 * @property {"begin"} event
 * @property {string} language
 * @property {string} runner
 * @property {string[]} signals
 * @property {Record<string, string>} needed
 * @property {Record<string, string>} added
 * @property {number | null} noTestsCode
 * @property {"file" | null} grain
 *
 * @typedef {object} Finish
 * @property {"finish"} event
 * @property {Outcome} outcome
 * @property {number} seconds
 * @property {Failure | null} failure
 * @property {number[]} hits
 * @property {string[]} asked
 *
 * @typedef {{ event: "found", language: string, tests: ListedTest[], whole: boolean, leftOut: number }} Found
 * @typedef {{ event: "start", id: string, kind: "written" | "derived" } & ListedTest} Start
 * @typedef {{ event: "outside", hits: number[], asked: string[] }} Outside
 * @typedef {{ event: "end" }} End
 * @typedef {{ event: "uncaught", file: string, failure: Failure }} Uncaught
 * @typedef {{ event: "opened", file: string, by: string }} Opened
 * @typedef {{ event: "staleBuild", folder: string, file: string }} StaleBuild
 * @typedef {{ event: "loaded", packages: string[] }} Loaded
 * @typedef {{ event: "opaque", file: string | null, name: null }} Opaque
 * @typedef {Begin | Found | Start | Finish | Outside | End | Uncaught | Opened | StaleBuild | Loaded | Call | Opaque} Event
 */

module.exports = {};
