const scanner = require("scanner");

exports.shelf = () => scanner.read()[0];
