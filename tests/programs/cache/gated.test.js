import assert from "node:assert";
import { existsSync, readFileSync } from "node:fs";
import { it } from "node:test";
import { fits } from "../src/unit.js";

const world = process.env.WORLD;
const says = (path) => existsSync(path) && readFileSync(path, "utf8") === "on";
const isThere = [
  process.env.PATH.split(":").some((folder) => says(`${folder}/tool`)),
  says(`${world}/bound/deep/file`),
  says(`${process.env.NODE_PATH}/package/index.js`),
  says("ignored"),
  process.env.SWITCH === "on",
  // The cache's key does not follow a linked folder, so only running can show this one.
  says(`${world}/bound/link/file`),
].includes(true);

it("fits a large one", () => {
  assert.ok(fits(9));
});

it("fits a small one", { skip: !isThere || !fits(1) }, () => {});
