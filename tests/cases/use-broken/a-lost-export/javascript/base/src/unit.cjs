exports.pallets = (count) => count / 40;
