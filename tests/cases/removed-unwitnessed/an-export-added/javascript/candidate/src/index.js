export { take, total } from "./stock.js";
