export { RESERVE as SPARE } from "./unit.js";
