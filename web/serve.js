// A plain file server on loopback, for `cargo xtask play` and the tests: node serve.js FOLDER [PORT]

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";

const TYPES = new Map([
  [".html", "text/html; charset=utf-8"],
  [".js", "text/javascript"],
  [".css", "text/css"],
  [".svg", "image/svg+xml"],
  [".wasm", "application/wasm"],
]);

/**
 * @param {string} folder
 * @param {number} port 0 takes any free one
 * @returns {Promise<{ url: string, stop: () => void }>}
 */
export function serve(folder, port = 0) {
  const server = createServer(async (request, response) => {
    try {
      // Normalised from the root, so that `..` cannot leave the folder.
      const path = normalize(decodeURIComponent(new URL(request.url ?? "/", "http://localhost").pathname));
      const file = join(folder, path.replace(/[\\/]$/, "/index.html"));
      const body = await readFile(file);
      response.writeHead(200, { "content-type": TYPES.get(extname(file)) ?? "text/plain; charset=utf-8" }).end(body);
    } catch {
      response.writeHead(404).end("not found");
    }
  });
  const stop = () => server.close().closeAllConnections();
  return new Promise((resolve, reject) => {
    server.once("error", reject).listen(port, "127.0.0.1", () => {
      const address = /** @type {import("node:net").AddressInfo} */ (server.address());
      resolve({ url: `http://127.0.0.1:${address.port}/`, stop });
    });
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [folder = ".", port = "8080"] = process.argv.slice(2);
  const { url } = await serve(folder, Number(port)).catch((/** @type {Error} */ error) => {
    console.warn(`Port ${port} cannot be used (${error.message}), so another is.`);
    return serve(folder);
  });
  console.log(`The playground is at ${url} (Ctrl-C stops it)`);
}
