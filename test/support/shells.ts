export const PWSH = {
  argv: ["pwsh", "-NoProfile", "-NonInteractive", "-Command"],
  env: { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" },
};
