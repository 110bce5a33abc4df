import { messageOf } from "../errors.ts";
import { pause } from "../time.ts";
import { GitError } from "./run.ts";

/** What git says when another git holds a lock, has just moved a ref, or is half-way through adding a tree. */
const CONTENDED =
  /\.lock'|(cannot|could not) lock|unable to update local ref|incorrect old value|worktrees\/.*(commondir|gitdir|HEAD)|bad object/;
const ATTEMPTS = 8;

/** Repeats a step that failed only because another git was busy. The step must be safe to run again. */
export function despiteContention<T>(step: () => T): T {
  for (let attempt = 1; ; attempt++) {
    try {
      return step();
    } catch (error) {
      if (attempt === ATTEMPTS || !(error instanceof GitError) || !CONTENDED.test(messageOf(error))) throw error;
      pause(attempt * (30 + Math.random() * 60));
    }
  }
}
