export type { GenericEvent, GenericReply } from "./clients/protocol.ts";
