// Builds the program that the tests run, unless TWENTY48_BIN names one.

import { execFileSync } from "node:child_process";

export default function build() {
  if (process.env.TWENTY48_BIN) return;
  const output = execFileSync(
    "cargo",
    ["build", "--package", "twenty48", "--message-format", "json-render-diagnostics"],
    {
      encoding: "utf8",
      stdio: ["ignore", "pipe", "inherit"],
      maxBuffer: 1 << 26,
    },
  );
  const messages = output.trim().split("\n").map(JSON.parse);
  process.env.TWENTY48_BIN = messages.find(
    ({ executable, target }) => executable && target.name === "twenty48",
  ).executable;
}
