// Getting an engine's file in a browser.

export async function fetched(url: URL): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}; pass the engine to init() instead`);
  return response.arrayBuffer();
}
