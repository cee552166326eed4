import "./gone.js";
import "@/gone";
import "left-padding";
export { nothing } from "./stock.js";
