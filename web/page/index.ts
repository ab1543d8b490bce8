// Everything that the Yew app imports: see playground/src/page.rs.

export { Editor } from "./editor/editor.js";
export { ask, withdraw } from "./engine.js";
export { copy, download, fetchFile, pickFiles, watchFiles } from "./files.js";
export { holdHistory, pickHistory, watchHistory } from "./history.js";
export { keepWork, linkTo, savedWork, saveSoon, setSavedWorkAside, toggleTheme, watchFragment } from "./storage.js";

/** Filled in by the build. */
declare const EXAMPLES: string;

export const examples = (): string => EXAMPLES;
