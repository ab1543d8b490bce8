// What the two Node examples share: their requests, and a host whose `app` has one method.
import { readFileSync } from "node:fs";

const text = readFileSync(new URL("rules.yml", import.meta.url), "utf8");
export const load = { do: "load", protocol: 1, files: [{ name: "rules.yml", text }] };
export const decide = { do: "decide", job: { tool: "aligner" }, host: {} };

export function answer(question) {
  if (question.ask === "root" && question.name === "app") return { value: { $handle: 0 } };
  if (question.ask === "call" && question.method === "queue_length") return { value: 250 };
  return { refuse: "this host has only app.queue_length" };
}

export function show({ decision }) {
  console.log(`${decision.destination}: ${decision.cores} cores, ${decision.mem} GiB`);
}
