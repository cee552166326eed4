exports.total = (one, other) => one + other;
