// Starts the playground.

import initialise, { start } from "../generated/playground.js";
import { engineModule } from "./engine.js";
import { applyTheme } from "./storage.js";

/** Arrow keys, Home and End move through any list of tabs. */
function moveThroughTabs(event: KeyboardEvent): void {
  const tabs = [...((event.target as Element).closest("[role=tablist]")?.children ?? [])] as HTMLElement[];
  const at = tabs.indexOf(event.target as HTMLElement);
  const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
  if (at < 0 || to === undefined) return;
  event.preventDefault();
  tabs.at(to)?.focus();
  tabs.at(to)?.click();
}

applyTheme();
addEventListener("keydown", moveThroughTabs);
// Begun now, to download beside the app. Whoever asks the engine first is told if it failed.
engineModule().catch(() => undefined);

const root = document.getElementById("app") as HTMLElement;
try {
  const response = await fetch(new URL("playground.wasm", import.meta.url));
  await initialise({ module_or_path: await response.arrayBuffer() });
  start(root);
} catch (error) {
  root.querySelector("p")?.replaceChildren(`The playground could not start: ${String(error)}`);
}
// Absent on plain HTTP other than loopback, where the playground works but not offline.
if ("serviceWorker" in navigator) await navigator.serviceWorker.register("offline.js");
