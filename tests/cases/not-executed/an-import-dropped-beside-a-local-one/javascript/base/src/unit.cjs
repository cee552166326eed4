const os = require("node:os");

exports.f = function () {
  const os = require("node:os");
  return os;
};

exports.g = function () {
  return os;
};
