const RATE = 2;
const SPARE = 8;
module.exports = { RATE, SPARE };
