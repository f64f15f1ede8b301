import fc from 'fast-check';

fc.configureGlobal({ seed: 20261225 });

// A developer's own keys and servers must never be reached by a test.
for (const name of Object.keys(process.env)) {
  if (/^(OPENAI|ANTHROPIC|GOOGLE|GEMINI|OLLAMA|SYSTEMONE|AZURE|AWS)_/.test(name)) delete process.env[name];
}

// Maven ends within seconds here, before the JVM's optimizing compiler can repay its work.
process.env.MAVEN_OPTS ??= '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';
