interface Quoting {
  readonly rule: string;
  readonly subject: string;
  readonly harm: string;
  readonly hint?: string;
  readonly script?: { readonly command: string };
}

/** A finding for the log. Its subject, a script's line, its advice and the harm of an unresolved target all quote the command, and one hint quotes a file. */
export const loggedFinding = <Finding extends Quoting>(
  finding: Finding,
  redact: (text: string) => string,
): Finding => ({
  ...finding,
  subject: redact(finding.subject),
  harm: finding.rule === "unresolved" ? "cotenant cannot tell what it would destroy" : finding.harm,
  script: finding.script && { ...finding.script, command: redact(finding.script.command) },
  hint: finding.rule === "stale-write" ? undefined : finding.hint,
  advice: undefined,
  adviceNote: undefined,
});
