import { Store } from "./unit.js";

export class Shed extends Store {}
