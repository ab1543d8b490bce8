// Job histories. They may be gigabytes, and private, so the page only holds them by number for a worker to read.

export const heldFiles = new Map<number, File>();
let receive: ((files: string) => void) | undefined;

/** Tells the app each file's number and name, as JSON. */
function hold(files: Iterable<File>): void {
  const held = [...files].map((file) => ({ number: heldFiles.set(heldFiles.size + 1, file).size, name: file.name }));
  if (held.length > 0) receive?.(JSON.stringify(held));
}

export function watchHistory(receiver: (files: string) => void): void {
  receive = receiver;
}

export function holdHistory(name: string, text: string): void {
  hold([new File([text], name)]);
}

export function pickHistory(): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => hold(input.files ?? []);
  input.click();
}

/**
 * Takes the histories among these files and gives back the rest. A table is one wherever it was dropped, since as rules
 * it would be saved and shared.
 */
export function withoutHistories(files: Iterable<File>, target?: EventTarget | null): File[] {
  const isOnPanel = target instanceof Element && target.closest(".history") !== null;
  const isHistory = ({ name }: File): boolean =>
    /\.(csv|tsv|psv|gz)$|trace.*\.txt$/i.test(name) || (isOnPanel && !/\.(ya?ml|j2)$/i.test(name));
  hold([...files].filter(isHistory));
  return [...files].filter((file) => !isHistory(file));
}
