// Everything that the Yew app imports: see playground/src/page.rs.

export { gesture, isBusy, isSmallScreen, restoreFocus, scrollToChosen, showDialog, watchKeys } from "./attention.js";
export { lendRules } from "./editor/assist.js";
export { Editor } from "./editor/editor.js";
export { ask, setSite, withdraw } from "./engine.js";
export { cancelFetch, fetchFiles, unloadedAddresses } from "./fetching.js";
export { copy, download, downloadZip, pickFiles, watchFiles } from "./files.js";
export { holdHistory, pickHistory, watchHistory } from "./history.js";
export { pickFolder, saveToSite, watchSites } from "./sites.js";
export { keepWork, linkTo, saveSoon, setAside, store, stored, toggleTheme, watchFragment } from "./storage.js";

/** Filled in by the build. */
declare const EXAMPLES: string;

export const examples = (): string => EXAMPLES;

export const now = (): number => Date.now();

export const writtenTime = (milliseconds: number): string =>
  new Date(milliseconds).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const randomSeed = (): number => Math.floor(Math.random() * 2 ** 32);
