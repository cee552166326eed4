// Prints, as JSON, every place in a TypeScript file where `alterations.py` would alter Python, and how.
// Usage: node alterations.js FILE, in a folder that has the `typescript` package.

const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");

/** @type {typeof import("typescript")} */
const ts = createRequire(`${process.cwd()}/`)("typescript");

/** @typedef {import("typescript").Node} Node */
/**
 * Given a node and the function around it: the node's replacement, if this kind applies.
 * @typedef {(node: Node, around: import("typescript").SignatureDeclaration) => string | undefined} Alter
 */

const COMPARISONS = { "<": "<=", "<=": "<", ">": ">=", ">=": ">", "===": "!==", "!==": "===" };
const OPERATORS = { "+": "-", "-": "+", "*": "/", "&&": "||", "||": "&&" };
const MIRRORS = { "<": ">", ">": "<", "<=": ">=", ">=": "<=", "===": "===" };

/**
 * @param {Node} node
 * @param {Record<string, string>} table
 * @param {{ mirrored?: boolean }} [how]
 */
function withOtherOperator(node, table, { mirrored = false } = {}) {
  if (!ts.isBinaryExpression(node)) return undefined;
  const other = table[node.operatorToken.getText()];
  const [left, right] = mirrored ? [node.right, node.left] : [node.left, node.right];
  return other && `((${left.getText()}) ${other} (${right.getText()}))`;
}

/**
 * @param {import("typescript").CallExpression} call
 * @param {readonly Node[]} given
 */
function withArguments(call, given) {
  const head = call.getText().slice(0, call.arguments.pos - call.getStart());
  return `${head}${given.map((argument) => argument.getText()).join(", ")})`;
}

/** @type {Record<string, Alter>} */
const KINDS = {
  wrong_comparison: (node) => withOtherOperator(node, COMPARISONS),
  wrong_operator: (node) => withOtherOperator(node, OPERATORS),
  wrong_constant(node) {
    if (ts.isNumericLiteral(node)) return String(Number(node.text) + 1);
    if (node.kind === ts.SyntaxKind.TrueKeyword) return "false";
    return node.kind === ts.SyntaxKind.FalseKeyword ? "true" : undefined;
  },
  swapped_arguments(node) {
    if (!ts.isCallExpression(node)) return undefined;
    const [first, second, ...rest] = node.arguments;
    const differ = first && second && first.getText() !== second.getText();
    return differ ? withArguments(node, [second, first, ...rest]) : undefined;
  },
  // The language has no keyword arguments, so the last of several goes.
  dropped_keyword: (node) =>
    ts.isCallExpression(node) && node.arguments.length > 1
      ? withArguments(node, node.arguments.slice(0, -1))
      : undefined,
  wrong_variable(node, around) {
    const names = around.parameters.flatMap(({ name }) => (ts.isIdentifier(name) ? [name.text] : []));
    if (!ts.isIdentifier(node) || names.length < 2 || !names.includes(node.text)) return undefined;
    const { parent } = node;
    const isAName = "name" in parent && parent.name === node;
    const isAssigned =
      ts.isBinaryExpression(parent) && parent.left === node && parent.operatorToken.getText() === "=";
    return isAName || isAssigned ? undefined : names.at(names.indexOf(node.text) - 1);
  },
  deleted_guard(node) {
    if (!ts.isIfStatement(node) || node.elseStatement || !ts.isBlock(node.parent)) return undefined;
    return !ts.isBlock(node.thenStatement) || node.thenStatement.statements.length === 1 ? "" : undefined;
  },
  named_result(node) {
    if (!ts.isReturnStatement(node) || !node.expression?.getChildCount()) return undefined;
    const isLast = ts.isBlock(node.parent);
    return isLast ? `const outcome_ = ${node.expression.getText()};\nreturn outcome_;` : undefined;
  },
  mirrored_comparison: (node) =>
    node.getText().includes("(") ? undefined : withOtherOperator(node, MIRRORS, { mirrored: true }),
  inverted_branches(node) {
    if (ts.isConditionalExpression(node)) {
      return `(!(${node.condition.getText()}) ? ${node.whenFalse.getText()} : ${node.whenTrue.getText()})`;
    }
    if (!ts.isIfStatement(node) || !node.elseStatement || !ts.isBlock(node.elseStatement)) return undefined;
    const [then, otherwise] = [node.thenStatement.getText(), node.elseStatement.getText()];
    return `if (!(${node.expression.getText()})) ${otherwise} else ${then}`;
  },
};

const path = process.argv[2];
const file = ts.createSourceFile(path, readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true);
const inBytes = (/** @type {number} */ offset) => Buffer.byteLength(file.text.slice(0, offset));

/**
 * @param {Node} node
 * @returns {object[]}
 */
function places(node) {
  if (ts.isTypeNode(node)) return [];
  const around = ts.findAncestor(node.parent, ts.isFunctionLike);
  const found = Object.entries(KINDS).flatMap(([kind, alter]) => {
    const text = around && alter(node, around);
    if (text === undefined) return [];
    const line = file.getLineAndCharacterOfPosition(node.getStart()).line + 1;
    return [{ kind, line, start: inBytes(node.getStart()), end: inBytes(node.end), text }];
  });
  /** @type {object[]} */
  const inside = [];
  node.forEachChild((child) => void inside.push(...places(child)));
  return [...found, ...inside];
}

console.log(JSON.stringify(places(file)));
