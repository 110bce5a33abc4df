import { clientNamed } from "../../src/clients/catalog.ts";
import { refusalIn, samplePayload } from "../../src/clients/registration/probe.ts";

/** A shell call as this client sends it to its hook, and a reader of the reply. */
export function probeOf(id, call) {
  const setup = clientNamed(id).setup();
  return {
    event: setup.sample.event,
    payload: samplePayload(setup, call),
    refusalIn: (stdout) => refusalIn(setup, stdout),
  };
}
