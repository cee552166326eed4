import dns from "node:dns";
