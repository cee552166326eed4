import { SIZE } from "./unit.js";

export const size = () => SIZE;
