// Every order in which three sessions' calls and an act of the person's can fall, against a model that knows the truth.
import { expect, test } from "vitest";
import { CALLS, faultsIn, initial, keyOf, PERSON_ACTS, personStep, stepsOf } from "./model.ts";

/** Orders that lead to the same state have the same future, so that is played once and counted for each of them. */
function explore(kinds, act) {
  const actors = [
    ...Object.entries(kinds).map(([who, kind]) => [who, stepsOf(who, kind, who === "b")]),
    ["p", [personStep(act)]],
  ];
  const [counts, faults] = [new Map(), new Map()];
  const visit = (state, order) => {
    const key = keyOf(state);
    if (counts.has(key)) return counts.get(key);
    const ready = actors.filter(([who, steps]) => (state.at[who] ?? 0) < steps.length);
    if (ready.length === 0)
      for (const fault of faultsIn(state, kinds)) if (!faults.has(fault)) faults.set(fault, order);
    const onwards = ready.map(([who, steps]) => {
      const done = state.at[who] ?? 0;
      return visit({ ...steps[done](state), at: { ...state.at, [who]: done + 1 } }, order + who);
    });
    return counts.set(key, ready.length === 0 ? 1 : onwards.reduce((sum, count) => sum + count)).get(key);
  };
  return { orders: visit(initial, ""), faults: [...faults].map(([fault, order]) => `${order}: ${fault}`) };
}

const KINDS = Object.keys(CALLS);
const CASTS = KINDS.flatMap((a) => KINDS.flatMap((b) => KINDS.map((c) => ({ a, b, c }))));
const STORIES = CASTS.flatMap((kinds) => Object.keys(PERSON_ACTS).map((act) => ({ kinds, act })));

/** 11! / (3! 4! 3!) */
const ORDERS = 46_200;
/** Every 27th story makes 1.2 million orders. A stride of 1 plays all 686, which takes half an hour. */
const STRIDE = Number(process.env.COTENANT_STORY_STRIDE ?? 27);

test.each(STORIES.filter((_, index) => index % STRIDE === 0))(
  "$kinds.a, $kinds.b and $kinds.c, while the person $act",
  ({ kinds, act }) => {
    expect(explore(kinds, act)).toEqual({ orders: ORDERS, faults: [] });
  },
);
