export default { esbuild: { jsxFactory: "h" }, resolve: { alias: { "@": "/src" } } };
