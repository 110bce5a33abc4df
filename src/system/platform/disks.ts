import fs from "node:fs";
import { orUndefined } from "../errors.ts";
import { SYSTEM } from "./system.ts";

/** ext2 to ext4, XFS, Btrfs, ZFS, F2FS, bcachefs, tmpfs and overlayfs, as statfs(2) numbers them. */
const LOCAL = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0xca451a4e, 0x01021994, 0x794c7630];

/** A network disk, or a virtual machine's share, sends no event for what another machine writes. */
export const reportsEveryChange = (folder: string): boolean =>
  SYSTEM.ordersEvents && LOCAL.includes((orUndefined(() => fs.statfsSync(folder).type) ?? 0) >>> 0);
