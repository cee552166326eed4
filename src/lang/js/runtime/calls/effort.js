// Rations the work of recording. It counts parts of values and not seconds, so that every run stops alike.
"use strict";

const { plan } = require("./state.js");

/** What a call costs, beside the parts of its input. Its answer may differ between the versions, and so is not counted. */
const FOR_A_CALL = 40;
const SHARES = 24;
const SHARES_FOR_ONLOOKERS = 96;
const FEWEST_INPUTS = 5;

let leftForAll = 160_000;

/** For the nearby inputs of one call. It is a share of what is left, so the last tests still get some. */
class Ration {
  #left;
  #owed;

  /** @param {number} number The function's place in the plan. */
  constructor(number) {
    const leads = plan.functions[number].leadsToTheChange;
    this.#left = leftForAll / (leads ? SHARES : SHARES_FOR_ONLOOKERS);
    this.#owed = leads ? FEWEST_INPUTS : 0;
  }

  get isSpent() {
    return this.#left <= 0 && this.#owed <= 0;
  }

  /** @param {number} parts */
  chargeACall(parts) {
    this.#left -= parts + FOR_A_CALL;
    this.#owed -= 1;
    leftForAll -= parts + FOR_A_CALL;
  }
}

module.exports = { Ration };
