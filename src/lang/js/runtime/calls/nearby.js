// Derives other inputs from one that a test gave: of the types that were seen, in one argument or two.
"use strict";

const { isPlain } = require("./kinds.js");
const { show, withoutSecrets } = require("./texts.js");
const { plan } = require("./state.js");

/** For each function, in one file of tests. */
const MOST_SEEDS = 40;
const SEEDS_OF_ONE_SHAPE = 2;
const MOST_INPUTS = 100;
const MOST_PAIRED = 16;
const MOST_LENGTHS = 26;
const MOST_REMEMBERED = 10;

/** What the tests of one file have given to one function. */
class History {
  /** @type {Map<string, number>} */
  #shapes = new Map();
  #inputs = new Set();
  /** For each place, some values by their text. @type {Map<string, unknown>[]} */
  #given = [];

  /** Whether the input is unlike those so far. Both versions must agree, so only it can decide. @param {Record<string, string>} leaves */
  isNovel(leaves) {
    const shallow = Object.entries(leaves).filter(([path]) => path.split(/[.[]/).length <= 3);
    const shape = shallow.map(([path, text]) => path + text.replace(/^-?\d.*|[" ].*/s, "")).join();
    const [whole, alike] = [JSON.stringify(leaves), this.#shapes.get(shape) ?? 0];
    if (this.#inputs.has(whole) || alike >= SEEDS_OF_ONE_SHAPE || this.#inputs.size >= MOST_SEEDS)
      return false;
    this.#inputs.add(whole);
    this.#shapes.set(shape, alike + 1);
    return true;
  }

  /** @param {unknown[]} given A copy, which nothing will change. */
  remember(given) {
    for (const [place, value] of given.entries()) {
      this.#given[place] ??= new Map();
      const others = this.#given[place];
      if (
        others.size < MOST_REMEMBERED ||
        [...others.values()].every((other) => typeof other !== typeof value)
      )
        others.set(show(value), value);
    }
  }

  /** @param {number} place */
  givenAt(place) {
    return [...(this.#given[place]?.values() ?? [])];
  }
}

/** Takes from each in turn, so that a limit cuts none off. @template T @param {T[][]} lists @returns {T[]} */
function mixed(...lists) {
  const rounds = Math.min(Math.max(0, ...lists.map((list) => list.length)), MOST_INPUTS);
  return Array.from({ length: rounds }, (_, round) =>
    lists.flatMap((list) => list.slice(round, round + 1)),
  ).flat(1);
}

/** @param {number} value @param {unknown[]} constants */
function numbers(value, constants) {
  // A whole number may be an index or a count, and so stays whole.
  const fits = Number.isInteger(value) ? Number.isInteger : Number.isFinite;
  const edges = constants
    .filter(fits)
    .map(Number)
    .flatMap((edge) => [edge, edge + 1, edge - 1]);
  return [...edges.slice(0, 9), 0, 1, value + 1, value - 1, -1, 2, 0 - value, value * 2, ...edges.slice(9)];
}

/** @param {string} value @param {unknown[]} constants */
function texts(value, constants) {
  const words = constants.filter((word) => typeof word === "string" && word).map(String);
  const sizes = constants
    .filter(Number.isInteger)
    .map(Number)
    .filter((size) => size > 1 && size < 300);
  const recased = value === value.toUpperCase() ? value.toLowerCase() : value.toUpperCase();
  return mixed(
    [
      "",
      value.slice(0, -1),
      value.slice(1),
      value.slice(0, 1),
      `${value}x`,
      `${value}é`,
      recased,
      ` ${value} `,
      value + value,
    ],
    words.flatMap((word) => [word, value + word, word + value]),
    sizes.flatMap((size) => [size, size + 1, size - 1]).map((size) => "".padEnd(size, value || "x")),
  );
}

/** A secret that is a little off would no longer be known for one. @param {unknown} value */
const holdsASecret = (value) =>
  ["number", "string"].includes(typeof value) && withoutSecrets(String(value)) !== String(value);

/** A threshold on a length need not be written in the code. @param {unknown} value */
function ofOtherLengths(value) {
  const isText = typeof value === "string";
  if (!(isText || Array.isArray(value)) || value.length === 0 || holdsASecret(value)) return [];
  return Array.from({ length: MOST_LENGTHS - 2 }, (_, more) => {
    const items = Array.from({ length: 2 + more }, (_, place) => value[place % value.length]);
    // The copy keeps the realm of the test's own list.
    return isText ? items.join("") : value.slice(0, 0).concat(items);
  });
}

/** Long lists are shown alike. @param {unknown} value */
const labelOf = (value) => (Array.isArray(value) ? `${show(value)} of ${value.length}` : show(value));

/**
 * @param {any} value @param {unknown[]} constants
 * @param {boolean} hasOptionalKeys Code seldom rejects an object that lacks a key, so none is dropped in doubt.
 * @returns {unknown[]}
 */
function near(value, constants, hasOptionalKeys = false, depth = 0) {
  if (typeof value === "boolean") return [!value];
  if (holdsASecret(value)) return [];
  if (typeof value === "number") return numbers(value, constants);
  if (typeof value === "string") return texts(value, constants);
  const isList = Array.isArray(value);
  if (depth >= 3 || !(isList ? value.length < 1000 : isPlain(value) && !("$$typeof" in value))) return [];
  const twin = () =>
    isList ? value.slice() : Object.assign(Object.create(Object.getPrototypeOf(value)), value);
  const keys = Object.keys(value).slice(0, isList ? 3 : 5);
  const withOtherItems = keys.map((key) =>
    near(value[key], constants, false, depth + 1)
      .slice(0, 12)
      .map((item) => Object.assign(twin(), { [key]: item })),
  );
  if (!isList) {
    const without = (/** @type {string} */ key) => {
      const smaller = twin();
      delete smaller[key];
      return smaller;
    };
    return mixed(hasOptionalKeys ? keys.map(without) : [], ...withOtherItems);
  }
  // A list of mixed types is a record, and keeps its length.
  const isRecord = new Set(value.map((item) => typeof item)).size > 1;
  const resized = [
    value.slice(0, 0),
    value.slice(0, 1),
    value.slice(0, -1),
    twin().reverse(),
    value.concat(value.slice(-1)),
  ];
  return mixed(isRecord ? [] : resized, ...withOtherItems);
}

/** @typedef {{ place: number, value: unknown }} Variation Another value for one argument. */

/**
 * The inputs to try, by a label that is the same for both versions. The test's own comes first, twice.
 * @param {import("./state.js").Subject} subject @param {unknown[]} given @param {History} history
 */
function inputs({ number, parameters }, given, history) {
  const { constants } = plan.functions[number];

  /** @param {number} place @returns {Variation[]} */
  function replacing(place) {
    const { isOptional = false, like: sample = null } = parameters[place] ?? {};
    const seen = history.givenAt(place);
    const like = given[place] ?? sample ?? seen.find((other) => other !== undefined && other !== null);
    const values = mixed(
      isOptional ? [undefined] : [],
      near(like, constants, isOptional),
      like === undefined ? seen : [like, ...seen],
    );
    const others = values.filter((value) => labelOf(value) !== labelOf(given[place]));
    return others.map((value) => ({ place, value }));
  }

  /** @param {Variation[]} variations @returns {[string, unknown[]]} */
  function varied(variations) {
    const input = [...given];
    for (const { place, value } of variations) input[place] = value;
    const isLeftOut = variations.some(
      ({ place, value }) => value === undefined && place === input.length - 1,
    );
    const label = variations.map(({ place, value }) => `${place}=${labelOf(value)}`).join(" ");
    return [
      variations.length > 1 ? `both ${label}` : label,
      Array.from(isLeftOut ? input.slice(0, -1) : input),
    ];
  }

  const places = Array.from({ length: Math.max(given.length, parameters.length) }, (_, place) => place);
  const alone = mixed(...places.map(replacing));
  const resized = mixed(...given.map((own, place) => ofOtherLengths(own).map((value) => [{ place, value }])));
  const paired = alone.slice(0, MOST_PAIRED);
  const pairs = mixed(
    ...paired.map((one) => paired.filter((other) => one.place < other.place).map((other) => [one, other])),
  );
  const all = [...alone.map((variation) => [variation]), ...mixed(resized, pairs)];
  return new Map([["", given], ["again", given], ...all.slice(0, MOST_INPUTS).map(varied)]);
}

module.exports = { History, inputs };
