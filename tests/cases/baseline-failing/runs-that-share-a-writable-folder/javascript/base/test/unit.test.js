import { mkdirSync, rmdirSync } from "node:fs";
import { it } from "node:test";
import { setTimeout } from "node:timers/promises";

it("holds the lock", async () => {
  mkdirSync(process.env.LOCK);
  await setTimeout(1000);
  rmdirSync(process.env.LOCK);
});
