// A host that runs the module in its own process. Usage: node module.mjs allot-embedded.wasm
import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { WASI } from "node:wasi";
import { answer, decide, load, show } from "./host.mjs";

// Without this, Node.js 20 can abort in a WASI call once the module's memory has grown.
setFlagsFromString("--no-turbo-fast-api-calls");
const wasi = new WASI({ version: "preview1" });
const ask = (address, length) => write(answer(read(address, length)));
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), {
  ...wasi.getImportObject(),
  allot: { ask },
});
const { memory, allot_reserve, allot_handle } = instance.exports;
wasi.start(instance);

function read(address, length) {
  return JSON.parse(Buffer.from(memory.buffer, address >>> 0, length).toString());
}

function write(message) {
  const bytes = Buffer.from(JSON.stringify(message));
  // Reserving may grow the memory, so its buffer is taken afterwards.
  const address = allot_reserve(bytes.length) >>> 0;
  bytes.copy(new Uint8Array(memory.buffer, address, bytes.length));
  return bytes.length;
}

function exchange(request) {
  const packed = allot_handle(write(request));
  return read(Number(packed >> 32n), Number(packed & 0xffffffffn));
}

exchange(load);
show(exchange(decide));
