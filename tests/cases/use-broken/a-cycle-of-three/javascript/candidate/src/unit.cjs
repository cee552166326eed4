require("./first.cjs");

exports.SIZE = 1;
