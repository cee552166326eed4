exports.loads = (count) => count / 40;
