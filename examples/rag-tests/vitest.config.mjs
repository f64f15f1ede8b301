// Replay takes milliseconds. The long time-out is for recording, when the models really run.
export default { test: { testTimeout: 300_000 } };
