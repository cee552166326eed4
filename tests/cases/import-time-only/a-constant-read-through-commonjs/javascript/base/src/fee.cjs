const { RATE } = require("./rates.cjs");
const TWICE = RATE * 2;
exports.of = (n) => n * TWICE;
