import { flushSync, mount } from "svelte";
import { expect, test } from "vitest";
import Basket from "./Basket.svelte";

function render(props) {
  const target = document.body.appendChild(document.createElement("div"));
  mount(Basket, { target, props });
  flushSync();
  return target;
}

test("starts empty, with nothing but its own markup", () => {
  const html = render({ step: 6 }).innerHTML;
  expect(html).toContain("Empty");
  expect(html).not.toContain("verdiff");
});

test("counts eggs", () => {
  const basket = render({ step: 6, owner: { name: "Ada" } });
  for (const button of ["add", "more", "more", "less"]) basket.querySelector(`[id=${button}]`).click();
  flushSync();
  expect(basket.textContent).toContain("12 eggs");
});
