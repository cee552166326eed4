const unit = require("./unit.cjs");
const { pallets: stacks } = require("./unit.cjs");

exports.trucks = (count) => unit.pallets(count) / 8;
exports.vans = (count) => stacks(count);
exports.all = () => Object.keys(unit);
