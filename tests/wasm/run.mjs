// Runs the `main` of a wasm32-unknown-unknown program, and prints the message of any panic.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
try {
  process.exitCode = instance.exports.main(0, 0);
} catch (trap) {
  const memory = Buffer.from(instance.exports.memory.buffer);
  const start = memory.lastIndexOf("PANIC MESSAGE:");
  console.error(start < 0 ? trap : memory.toString("utf8", start, memory.indexOf(0, start)));
  process.exitCode = 1;
}
