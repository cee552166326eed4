#!/usr/bin/env node
"use strict"
export class Till {
  static opened = 0
  #cash = 1
  ring = () => this.#cash
  constructor(start = 2, done = () => {}) { done(); this.start = start; this.done = done.name }
}
export function walk(rows, each) {
  let sum = 0
  outer: for (const row of rows)
    for (let at = 0; at < 3 && row >= 0; at++)
      if (at === row) continue outer
      else if (at > 1) break
      else sum += at
  each?.(sum)
  sum > 1 ? sum++ : sum--
  do sum--
  while (sum > 0)
  switch (rows.length) {
    case 0:
    case 1: sum += 10
    default: sum += later()
  }
  try { rows[0].toFixed() } catch { return -sum }
  return sum
  function later() { return Till.opened + 100 }
}
