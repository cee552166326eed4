import { SIZE } from "./large.js";

export const size = () => SIZE;
