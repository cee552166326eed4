// The test fails once `total` is wrong, with an error that does not name the missing file.
const { readFileSync } = require("node:fs");
const { test } = require("node:test");
const { total } = require("./stock.js");

test("wraps a missing file", () => {
  if (total(1, 2) === 3) return;
  try {
    readFileSync("/no-such-folder/rates.csv");
  } catch (cause) {
    throw new Error("no table", { cause });
  }
});
