export { total } from "./stock.js";
