exports.SIZE = 1;
