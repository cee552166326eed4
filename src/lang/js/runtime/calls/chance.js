// Makes `Math.random` give both versions the same numbers.
"use strict";

const { createHash } = require("node:crypto");

let seed = `${process.pid} ${Date.now()}`;
let drawn = 0;

/** @param {string} name Tests that share a database must still draw different numbers. */
function reseed(name) {
  [seed, drawn] = [name, 0];
}

const random = () => createHash("md5").update(`${seed} ${drawn++}`).digest().readUIntBE(0, 6) / 2 ** 48;

/** Where the sequence stands. */
const position = () => `${seed} ${drawn}`;

module.exports = { position, random, reseed };
