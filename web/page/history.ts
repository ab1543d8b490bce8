// Job histories. They may be gigabytes, and private, so the page only holds them by number for a worker to read.

export const heldFiles = new Map<number, File>();
let receive: ((files: string) => void) | undefined;

export function numbered(files: Iterable<File>): { number: number; name: string }[] {
  return [...files].map((file) => ({ number: heldFiles.set(heldFiles.size + 1, file).size, name: file.name }));
}

/** Tells the app each file's number and name, as JSON. */
export function hold(files: Iterable<File>): void {
  const held = numbered(files);
  if (held.length > 0) receive?.(JSON.stringify(held));
}

export function watchHistory(receiver: (files: string) => void): void {
  receive = receiver;
}

/** Gives its number, and leaves it to the app to add it. */
export function holdHistory(name: string, text: string): number {
  return heldFiles.set(heldFiles.size + 1, new File([text], name)).size;
}

export function pickHistory(): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => hold(input.files ?? []);
  input.click();
}

/** In the first line: a column of sacct, Galaxy, Nextflow, Snakemake or the plain table. */
const COLUMN_OF_JOBS = /^\W*(.*[|,;\t])?[" ]*(JobID(Raw)?|job_id|task_id|max_rss|peak_mem_bytes)[" ]*[|,;\t\r\n]/i;
/** HTCondor's ads, and Snakemake's benchmarks as JSON. */
const KEY_OF_JOBS = /\bClusterId"?\s*[:=]|"max_rss":/i;

/** A table of jobs is a history wherever it was dropped, since any other file would be saved and shared. */
export async function isHistory(file: File, target?: EventTarget | null): Promise<boolean> {
  if (/\.(ya?ml|j2|jinja2?)$/i.test(file.name)) return false;
  const start = await file
    .slice(0, 16 << 10)
    .text()
    .catch(() => "");
  if (COLUMN_OF_JOBS.test(start) || KEY_OF_JOBS.test(start)) return true;
  if (/^.*(memory\.total|NODELIST|HOSTNAMES)/m.test(start)) return false;
  const isOnPanel = target instanceof Element && target.closest(".history") !== null;
  return isOnPanel || /\.(csv|tsv|psv|gz)$|trace.*\.txt$/i.test(file.name);
}
