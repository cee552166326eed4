import { expect, it } from "vitest";
import { restock } from "../src/stock.js";

it("restocks", () => expect(restock(0)).toMatchSnapshot());
