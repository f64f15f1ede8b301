// Loaded before each contender. Should a library's own switches leave any telemetry on, it still reaches no one.
const { Socket } = require('node:net');

const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [first, second] = Array.isArray(args[0]) ? args[0] : args;
  const host = typeof first === 'object' ? first.host : second;
  if (typeof host !== 'string' || host === '127.0.0.1') return connect.apply(this, args);
  // As a socket that is still connecting, it holds back writes until the error arrives.
  this.connecting = true;
  setImmediate(() => this.destroy(new Error(`The benchmark allows no connection to ${host}.`)));
  return this;
};
