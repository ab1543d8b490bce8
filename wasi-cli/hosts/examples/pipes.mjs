// A host on pipes. Usage: node pipes.mjs ALLOT_COMMAND...
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { answer, decide, load, show } from "./host.mjs";

const [command, ...args] = process.argv.slice(2);
const engine = spawn(command, [...args, "serve"], { stdio: ["pipe", "pipe", "inherit"] });
const lines = createInterface({ input: engine.stdout })[Symbol.asyncIterator]();

async function exchange(message) {
  engine.stdin.write(JSON.stringify(message) + "\n");
  const received = JSON.parse((await lines.next()).value);
  return received.ask ? exchange(answer(received)) : received;
}

await exchange(load);
show(await exchange(decide));
engine.stdin.end();
