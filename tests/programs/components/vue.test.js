import { mount } from "@vue/test-utils";
import { expect, test } from "vitest";
import Basket from "./Basket.vue";

test("starts empty, with nothing but its own markup", () => {
  const html = mount(Basket, { props: { step: 6 } }).html();
  expect(html).toContain("Empty");
  expect(html).not.toMatch(/verdiff|null|<!--/);
});

test("counts eggs", async () => {
  const basket = mount(Basket, { props: { step: 6, owner: { name: "Ada" } } });
  for (const button of ["#add", "#more", "#more", "#less"]) await basket.get(button).trigger("click");
  expect(basket.text()).toContain("12 eggs");
});
