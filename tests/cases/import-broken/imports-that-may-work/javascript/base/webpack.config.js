export default { resolve: { alias: { widgets: "./ui" } } };
