/** Undefined is an answer that cannot be known. */
export type Answer = boolean | undefined;

export const not = (answer: Answer): Answer => (answer === undefined ? undefined : !answer);

export const allTrue = (answers: readonly Answer[]): Answer =>
  answers.includes(false) ? false : answers.includes(undefined) ? undefined : true;

export const anyTrue = (answers: readonly Answer[]): Answer => not(allTrue(answers.map(not)));
