import { restock } from "./stock.js";

restock(1);
process.exit(0);
