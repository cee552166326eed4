import assert from "node:assert";
import Mocha, { before, describe, it } from "mocha";

describe("mocha itself", function () {
  before(() => this.addTest(new Mocha.Test("takes a test from a hook", () => assert.ok(this.title))));

  it("counts a failure", async () => {
    const inner = new Mocha({ reporter: class {} });
    inner.suite.addTest(new Mocha.Test("fails on purpose", () => assert.fail()));
    assert.equal(await new Promise((resolve) => inner.run(resolve)), 1);
  });
});
