/** Every property test draws from this seed. COTENANT_PROPERTY_SEED picks another. */
export const SEED = Number(process.env.COTENANT_PROPERTY_SEED ?? 1);
