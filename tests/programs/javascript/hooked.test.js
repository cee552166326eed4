import assert from "node:assert";
import { afterEach, before, describe, it } from "mocha";
import * as ways from "../src/ways.js";

ways.loaded(1);
before(() => ways.rootSetUp(1));

describe("hooks", () => {
  before(() => ways.setUp(1));
  afterEach(() => ways.tearDown(1));
  it("passes", () => assert.ok(ways));
});

describe("tries", function () {
  this.retries(1);
  let tries = 0;

  it("passes at the second", () => {
    tries += 1;
    if (tries === 1) assert.equal(ways.failedTry(1), 0);
  });

  it("skips itself", function () {
    ways.skippedLate(1);
    this.skip();
  });
});
