export default { test: { exclude: ["old"] } };
