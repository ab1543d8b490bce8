// Does for the WASI command what WASI cannot: runs git, fetches a URL and listens on loopback. See src/launcher.rs.
// The module cannot wait for a promise, so a worker does the work while the module's thread sleeps.

import { isMainThread, MessageChannel, receiveMessageOnPort, Worker, workerData } from "node:worker_threads";

/** WASI's `sock_send` and `sock_recv`. `memory` gives the module's. */
export function launcherSocket(memory) {
  const isDone = new Int32Array(new SharedArrayBuffer(4));
  let port, reply;
  const piece = (address) => new Uint8Array(memory(), ...new Uint32Array(memory(), address >>> 0, 2));
  return {
    sock_send(_socket, pieces, _count, _flags, length) {
      if (!port) {
        const { port1, port2 } = new MessageChannel();
        new Worker(new URL(import.meta.url), { workerData: { port: port2, isDone }, transferList: [port2] }).unref();
        port = port1;
      }
      Atomics.store(isDone, 0, 0);
      port.postMessage(piece(pieces).slice());
      Atomics.wait(isDone, 0, 0);
      reply = receiveMessageOnPort(port).message;
      new DataView(memory()).setUint32(length >>> 0, reply.length, true);
      return 0;
    },
    sock_recv(_socket, pieces) {
      piece(pieces).set(reply);
      return 0;
    },
  };
}

async function atMost(most, stream) {
  const parts = [];
  for await (const part of stream) {
    parts.push(part);
    if ((most -= part.length) <= 0) break;
  }
  return Buffer.concat(parts);
}

let requests, accepted;

const operations = {
  async git({ arguments: words }, input) {
    const { spawnSync } = await import("node:child_process");
    const { error, status, stdout, stderr } = spawnSync("git", words, { input, maxBuffer: Infinity });
    if (error && status === null) throw error;
    return [{ status, stderr: String(stderr) }, stdout];
  },
  async fetch({ url, seconds, most }) {
    const response = await fetch(url, {
      signal: AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), 2 ** 31 - 1)),
    });
    if (!response.ok) throw new Error(`http status: ${response.status}`);
    return [{}, await atMost(most, response.body ?? [])];
  },
  async listen({ port, most }) {
    const [{ EventEmitter, on, once }, { createServer }] = await Promise.all([
      import("node:events"),
      import("node:http"),
    ]);
    const whole = new EventEmitter();
    const take = (request, response) =>
      atMost(most, request).then(
        (body) => whole.emit("request", request, body, response),
        () => response.destroy(),
      );
    const server = createServer(take).listen(port, "127.0.0.1");
    requests = on(whole, "request");
    await once(server, "listening");
    return [{ port: server.address().port }];
  },
  async accept() {
    const [{ method, url, headers }, body, response] = (await requests.next()).value;
    accepted = response;
    return [
      { method, path: url, host: headers.host, origin: headers.origin, authorization: headers.authorization },
      body,
    ];
  },
  async respond({ status, headers }, body) {
    accepted.writeHead(status, Object.fromEntries(headers)).end(body);
    return [{}];
  },
};

if (!isMainThread && workerData?.isDone) {
  workerData.port.on("message", async (bytes) => {
    const message = Buffer.from(bytes);
    const end = message.indexOf("\n");
    const request = JSON.parse(message.subarray(0, end));
    const failure = (error) => [{ error: (error.cause ?? error).message || String(error), is_late: error.name === "TimeoutError" }];
    const [head, body = Buffer.alloc(0)] = await operations[request.do](request, message.subarray(end + 1)).catch(
      failure,
    );
    workerData.port.postMessage(Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), body]));
    Atomics.store(workerData.isDone, 0, 1);
    Atomics.notify(workerData.isDone, 0);
  });
}
