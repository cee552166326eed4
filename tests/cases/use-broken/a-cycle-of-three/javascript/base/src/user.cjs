const { SIZE } = require("./unit.cjs");

exports.size = () => SIZE;
