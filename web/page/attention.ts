// Where the user's attention is: what they are doing, the keys that work anywhere, and where the focus goes.

/** A longer pause in typing starts a new step of the history. */
const PAUSE_MS = 2_000;
let gestures = 0;
let lastKey = 0;

for (const type of ["pointerdown", "focusin", "hashchange", "drop"]) addEventListener(type, () => gestures++, true);
addEventListener(
  "keydown",
  ({ timeStamp }) => {
    if (timeStamp - lastKey > PAUSE_MS) gestures++;
    lastKey = timeStamp;
  },
  true,
);

/** Counts clicks, moves of the focus and pauses. */
export const gesture = (): number => gestures;

const TEXT_FIELD = "textarea, input:not([type=range], [type=checkbox]), [contenteditable=true]";
const isInText = (): boolean => document.activeElement?.matches(TEXT_FIELD) ?? false;
const isInDialog = (): boolean => document.querySelector("dialog[open]") !== null;

/** Whether a change that the user did not just ask for would interrupt them. */
export const isBusy = (): boolean => isInText() || isInDialog();

export const isSmallScreen = (): boolean => matchMedia("(max-width: 1040px)").matches;

/** A text field has an undo of its own, and a second Ctrl-F is left to the browser. */
export function watchKeys(command: (name: "undo" | "redo" | "search") => void): void {
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || event.defaultPrevented || isInDialog()) return;
    const key = event.key.toLowerCase();
    const canSearch = document.querySelector(".files") && !document.activeElement?.closest("[role=search]");
    if (key === "f" && !event.shiftKey && canSearch) command("search");
    else if ((key === "z" || key === "y") && !isInText()) command(key === "y" || event.shiftKey ? "redo" : "undo");
    else return;
    event.preventDefault();
  });
}

/** What last had the focus outside a dialog. */
let opener: HTMLElement | undefined;

addEventListener("focusin", ({ target }) => {
  if (target instanceof HTMLElement && !target.closest("dialog")) opener = target;
});

export const showDialog = (dialog: HTMLDialogElement): void => dialog.showModal();

/** Once the page is drawn again, gives a lost focus back, or to the button in the old one's place, or to the editor. */
export function restoreFocus(): void {
  requestAnimationFrame(() => {
    if (isInDialog() || !opener) return;
    const nameOf = (element?: Element): string | null | undefined => element?.ariaLabel ?? element?.textContent;
    const twin = [...document.querySelectorAll("button")].find((button) => nameOf(button) === nameOf(opener));
    const fallbacks = document.querySelectorAll<HTMLElement>(".file .cm-content, .panels [aria-selected=true]");
    for (const element of [opener, twin, ...fallbacks]) if (document.activeElement === document.body) element?.focus();
  });
}

export function scrollToChosen(list: Element): void {
  list
    .querySelector("[aria-selected=true], [aria-current=true]")
    ?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
