export { default } from "./fee.cjs";
