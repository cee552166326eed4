const RATE = 3;
const SPARE = 7;
module.exports = { RATE, SPARE };
