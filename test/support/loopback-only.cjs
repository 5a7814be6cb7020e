// Loaded into the test process and every child of it. A connection beyond loopback is stopped, and noted in a file,
// since the product would swallow the error of an optional download.
const { appendFileSync } = require("node:fs");
const { Socket } = require("node:net");

const connect = Socket.prototype.connect;

Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = (typeof first === "object" ? first.host : typeof second === "string" && second) || "localhost";
  if (/^(localhost|127\.[\d.]+|::1)$/.test(host)) return connect.apply(this, args);
  appendFileSync(process.env.ESCAPED_CONNECTIONS, `${host}\n`);
  throw new Error(`A test tried to connect to ${host}`);
};
