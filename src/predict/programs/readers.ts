import type { Program, Programs } from "./run.ts";

const NEVER_WRITE = `
  alias unalias arch b2sum base32 bat batcat bc cal cksum cmp column comm compgen df diff diff3 dig dirs disown du expand
  expr factor fmt fold free getconf getent groups hash help hexdump host hostname id jobs join jq locale logname look
  lscpu md5 md5sum more netstat nl nproc nslookup numfmt od paste ping pr printenv pstree rev sha1sum
  sha224sum sha256sum sha384sum sha512sum shasum sleep ss stat strings sum sw_vers sync test [ times tput tty ulimit umask
  uname unexpand uptime users vm_stat wait whereis who whoami zcat bzcat xzcat zgrep zipinfo date clear eza exa
  nm objdump readelf otool tokei pbpaste pbcopy setopt unsetopt`
  .trim()
  .split(/\s+/);

/** Includes the readers that have a model of their output in another file. */
export const neverWrites = (program: string): boolean =>
  NEVER_WRITE.includes(program) ||
  /^([ef]?grep|cat|head|tail|wc|ls|echo|printf|basename|dirname|file|yes|kill|lsof|pgrep|pidof|ps)$/.test(program);

const unless =
  (writes: RegExp): Program =>
  (run) =>
    run.command.args.some(({ text }) => writes.test(text)) ? run.opaque() : {};

export const READERS: Programs = {
  [NEVER_WRITE.join(" ")]: () => ({}),
  "true :": () => ({ succeeds: true, stdout: "" }),
  false: () => ({ succeeds: false, stdout: "" }),
  "ag ack": unless(/^--pager(=|$)/),
  "tree less base64 shuf iconv": unless(/^-[a-zA-Z]*[oO]|^--(output|log-file)/),
  file: unless(/^-[a-z]*C|^--compile/),
  man: unless(/^-[a-z]*[PH]|^--(pager|html)/),
  xxd: (run) => (run.options("c= g= l= o= s= n=").operands.length > 1 ? run.opaque() : {}),
};
