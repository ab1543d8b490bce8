// The files of a folder on the user's disk, in each of the three ways that browsers give one.

export interface Entry {
  file: File;
  /** Only some browsers have these, and only they can save. */
  handle?: FileSystemFileHandle;
}

/** By their paths from the folder. */
export type Folder = Map<string, Entry>;

const MOST_FILES = 50_000;
const isSearched = (name: string): boolean => !/^(\.|(node_modules|test-data|__pycache__|target)$)/.test(name);

function add(folder: Folder, path: string, entry: Entry): void {
  if (folder.set(path, entry).size > MOST_FILES) throw new Error(`the folder has more than ${MOST_FILES} files`);
}

export async function fromHandle(
  handle: FileSystemDirectoryHandle,
  above = "",
  folder: Folder = new Map(),
): Promise<Folder> {
  for await (const [name, inner] of handle.entries()) {
    if (!isSearched(name)) continue;
    if (inner.kind === "directory") await fromHandle(inner, `${above}${name}/`, folder);
    else add(folder, above + name, { file: await inner.getFile(), handle: inner });
  }
  return folder;
}

export async function fromEntry(
  entry: FileSystemDirectoryEntry,
  above = "",
  folder: Folder = new Map(),
): Promise<Folder> {
  const reader = entry.createReader();
  const next = (): Promise<FileSystemEntry[]> => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let some = await next(); some.length > 0; some = await next()) {
    for (const inner of some.filter(({ name }) => isSearched(name))) {
      if (inner.isDirectory) await fromEntry(inner as FileSystemDirectoryEntry, `${above}${inner.name}/`, folder);
      else
        add(folder, above + inner.name, {
          file: await new Promise((...settle) => (inner as FileSystemFileEntry).file(...settle)),
        });
    }
  }
  return folder;
}

export function fromList(files: FileList | null): Folder {
  const folder: Folder = new Map();
  for (const file of files ?? []) {
    const path = file.webkitRelativePath.split("/").slice(1);
    if (path.every(isSearched)) add(folder, path.join("/"), { file });
  }
  return folder;
}

/** The file's text, and what must be written before a new text; or null there if it could not be written as it was. */
export async function textOf(file: File): Promise<{ text: string; mark: string | null }> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0] ?? 0];
  const text = new TextDecoder(encoding).decode(bytes);
  return { text, mark: encoding || text.includes("\ufffd") ? null : bytes[0] === 0xef ? "\ufeff" : "" };
}

export interface Rewritten {
  path: string;
  old: string;
  new: string;
}

/** Writes nothing unless each file is still as it was read. The browser puts a file in place only when it is whole. */
export async function save(folder: Folder, edits: Rewritten[]): Promise<void> {
  const drafts: FileSystemWritableFileStream[] = [];
  try {
    for (const edit of edits) {
      const handle = folder.get(edit.path)?.handle;
      const now = handle && (await textOf(await handle.getFile()));
      if (!handle || now?.text !== edit.old) throw new Error(`${edit.path} has changed since it was opened.`);
      drafts.push(await handle.createWritable());
      await drafts.at(-1)?.write((now.mark ?? "") + edit.new);
    }
  } catch (error) {
    await Promise.all(drafts.map((draft) => draft.abort()));
    throw error;
  }
  await Promise.all(drafts.map((draft) => draft.close()));
}
