// The service worker. It keeps one whole build, and serves it when the network does not answer.

declare const self: ServiceWorkerGlobalScope;
/** Filled in by the build: the site's files, and a hash of them all. */
declare const SITE: { files: string[]; hash: string };

const PATIENCE_MS = 1_000;
// Several playgrounds may share an origin, each under its own path.
const prefix = `allot ${self.registration.scope} `;
const cacheName = prefix + SITE.hash;
const addresses = SITE.files.map((file) => new URL(file, self.registration.scope).href);

async function keep(): Promise<void> {
  const cache = await caches.open(cacheName);
  await cache.addAll(addresses.map((address) => new Request(address, { cache: "no-cache" })));
  await self.skipWaiting();
}

async function dropOlderBuilds(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== cacheName);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

/** Once the network has let one request of a visit down, the rest do not wait for it. */
let isDown = false;

async function serve(request: Request, address: string): Promise<Response> {
  const kept = await caches.match(address, { cacheName });
  if (request.mode === "navigate") isDown = false;
  if (isDown && kept) return kept;
  const fetched = fetch(request, { cache: "no-cache" });
  // The page itself is waited for briefly. After a new one, the kept files may be of another build.
  const patience = request.mode === "navigate" ? PATIENCE_MS : 4 * PATIENCE_MS;
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, patience));
  const response = await Promise.race([fetched.catch(() => undefined), late]);
  if (response?.ok) return response;
  isDown = true;
  return kept ?? fetched;
}

self.addEventListener("install", (event) => event.waitUntil(keep()));
self.addEventListener("activate", (event) => event.waitUntil(dropOlderBuilds()));
self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const address = origin + pathname.replace(/\/$/, "/index.html");
  if (addresses.includes(address)) event.respondWith(serve(event.request, address));
});

export {};
