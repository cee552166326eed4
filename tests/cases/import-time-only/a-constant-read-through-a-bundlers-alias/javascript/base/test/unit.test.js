import assert from "node:assert";
import { it } from "vitest";
import { Badge } from "@/badge";
import { LOW } from "@/stock";

it("unit", () => {
  assert.notDeepEqual(Badge(LOW), Badge(0));
});
