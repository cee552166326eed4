const RATE = 2;
const SPARE = 7;
module.exports = { RATE, SPARE };
