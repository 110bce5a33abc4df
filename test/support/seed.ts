// Every property test draws the same cases on every run. COTENANT_PROPERTY_SEED picks others.
import fc from "fast-check";

const seed = Number(process.env.COTENANT_PROPERTY_SEED ?? 1);
if (!Number.isInteger(seed)) throw new Error("COTENANT_PROPERTY_SEED must be a whole number");
fc.configureGlobal({ seed });
