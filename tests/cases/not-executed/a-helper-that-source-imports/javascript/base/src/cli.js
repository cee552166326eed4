export { spare } from "../test/helpers.js";
