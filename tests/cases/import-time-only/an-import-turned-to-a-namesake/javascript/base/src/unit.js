import { SIZE } from "./small.js";

export const size = () => SIZE;
