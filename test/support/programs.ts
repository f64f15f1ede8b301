/** The program that a variable names. Without it, tests say so and skip; under VERIDICT_REQUIRE_TOOLCHAINS=1 they fail. */
export function programIn(variable: string, what: string): string | undefined {
  if (process.env[variable]) return process.env[variable];
  const missing = `${variable} does not name ${what}`;
  if (process.env.VERIDICT_REQUIRE_TOOLCHAINS === '1')
    throw new Error(`VERIDICT_REQUIRE_TOOLCHAINS=1, but ${missing}.`);
  process.stderr.write(`Skipping tests: ${missing}.\n`);
  return undefined;
}
