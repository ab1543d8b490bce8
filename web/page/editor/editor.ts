// The editor as the Yew app drives it. The app owns the text; the editor keeps each file's cursor and undo history.

import { acceptCompletion } from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyField,
  historyKeymap,
  indentWithTab,
  isolateHistory,
} from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap, setDiagnostics, type Diagnostic as Underline } from "@codemirror/lint";
import { closeSearchPanel, gotoLine, openSearchPanel } from "@codemirror/search";
import { Annotation, Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";

import type { Diagnostic } from "../../package/src/browser.js";
import { assist, note } from "./assist.js";
import { ruleGutter, setRuleMarks, type RuleMarks } from "./gutter.js";
import { highlighting, indentation, languageOf, plainYaml } from "./language.js";
import { withChanges, withLineFeeds } from "./line-ends.js";
import { matches, setMatches } from "./matches.js";
import { rangeOf, type Stretch } from "./places.js";
import { wrapping } from "./wrapping.js";

const fromApp = Annotation.define<boolean>();
const language = new Compartment();

/** The one change that turns `old` into `text`, so that the cursor and the scroll position survive it. */
function difference(old: string, text: string): { from: number; to: number; insert: string } {
  const shorter = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < shorter && old[start] === text[start]) start++;
  while (end < shorter - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
}

type Kind = "rules" | "variables" | "tests" | "listing" | "job";

/** A file's identity, and what its editor was set up for. */
interface Shown {
  id: string;
  name: string;
  kind: Kind;
  /** How often another tab has changed it. */
  editsElsewhere: number;
}

interface Kept {
  shown: Shown;
  state: EditorState;
  scroll: ReturnType<EditorView["scrollSnapshot"]>;
}

export class Editor {
  private readonly view: EditorView;
  private readonly others = new Map<string, Kept>();
  private readonly resizes = new ResizeObserver(() => this.keepCursorInView());
  private shown?: Shown;
  private text = "";
  private height = 0;
  private searchMoves = 0;

  constructor(
    parent: Element,
    private readonly emit: (kind: "edit" | "rule" | "fix", detail: string) => void,
  ) {
    this.view = new EditorView({ parent });
    this.resizes.observe(this.view.scrollDOM);
  }

  show(id: string, name: string, kind: Kind, text: string, editsElsewhere: number): void {
    const wanted = { id, name, kind, editsElsewhere };
    const isNewText = id !== this.shown?.id || text !== this.text;
    const old = id === this.shown?.id ? this.shown : this.switchTo(wanted, text);
    [this.shown, this.text] = [wanted, text];
    if (isNewText) {
      const changes = difference(this.view.state.doc.toString(), withLineFeeds(text));
      this.view.dispatch({ changes, annotations: [fromApp.of(true), isolateHistory.of("full")] });
    }
    if (old.name === name && old.kind === kind && old.editsElsewhere === editsElsewhere) return;
    // The undo history outlives a new name, but not another tab's change, which is not this tab's to undo.
    const fields = old.editsElsewhere === editsElsewhere ? { history: historyField } : undefined;
    const [json, scroll] = [this.view.state.toJSON(fields) as unknown, this.view.scrollSnapshot()];
    this.view.setState(EditorState.fromJSON(json, { extensions: this.extensions(wanted, text) }, fields));
    this.view.dispatch({ effects: scroll });
  }

  setMatches(json: string): void {
    const [all, chosen, moves] = JSON.parse(json) as [Stretch[], Stretch | null, number];
    this.view.dispatch({ effects: setMatches.of({ all, chosen }) });
    if (chosen && moves !== this.searchMoves) {
      const { from } = rangeOf(this.view.state.doc, chosen);
      this.view.dispatch({ effects: EditorView.scrollIntoView(from, { y: "center" }) });
    }
    if (chosen || moves === 0) this.searchMoves = moves;
  }

  setDiagnostics(json: string): void {
    const underlines = (JSON.parse(json) as Diagnostic[]).map((found): Underline => {
      const actions = found.fix && [
        { name: found.fix.title.replaceAll("`", ""), apply: () => this.emit("fix", JSON.stringify(found)) },
      ];
      const renderMessage = (): Node => note(found.message, found.help ?? "", found.code);
      const { severity, message } = found;
      return { ...rangeOf(this.view.state.doc, found), severity, message, renderMessage, actions };
    });
    this.view.dispatch(setDiagnostics(this.view.state, underlines));
  }

  setRuleMarks(json: string): void {
    this.view.dispatch({ effects: setRuleMarks.of(JSON.parse(json) as RuleMarks) });
  }

  reveal(placeJson: string): void {
    const { from, to } = rangeOf(this.view.state.doc, JSON.parse(placeJson) as Stretch);
    const head = Math.min(to, this.view.state.doc.lineAt(from).to);
    this.view.dispatch({ selection: { anchor: from, head } });
    // On a narrow screen the editor is not on show until the app has drawn again. Focusing may scroll, so it goes first.
    requestAnimationFrame(() => {
      this.view.focus();
      this.view.dispatch({ effects: EditorView.scrollIntoView(this.view.state.selection.main.from, { y: "center" }) });
    });
  }

  destroy(): void {
    this.resizes.disconnect();
    this.view.destroy();
  }

  /** Findings and banners come and go as the user types, and take their room from the editor. */
  private keepCursorInView(): void {
    const { scrollDOM, state, hasFocus } = this.view;
    const oldHeight = this.height;
    this.height = scrollDOM.clientHeight;
    const cursor = hasFocus ? this.view.coordsAtPos(state.selection.main.head) : null;
    const depth = cursor ? cursor.top - scrollDOM.getBoundingClientRect().top : -1;
    if (depth < 0 || depth > oldHeight || this.height >= oldHeight) return;
    this.view.dispatch({ effects: EditorView.scrollIntoView(state.selection.main.head) });
  }

  /** Gives what the file's editor was last set up for. */
  private switchTo(wanted: Shown, text: string): Shown {
    const { shown, view } = this;
    if (shown) this.others.set(shown.id, { shown, state: view.state, scroll: view.scrollSnapshot() });
    const kept = this.others.get(wanted.id);
    view.setState(kept?.state ?? EditorState.create({ doc: text, extensions: this.extensions(wanted, text) }));
    view.dispatch({ effects: kept?.scroll ?? EditorView.scrollIntoView(0) });
    return kept?.shown ?? wanted;
  }

  private extensions({ name, kind }: Shown, text: string): Extension {
    const common = [
      history(),
      highlighting,
      indentation,
      highlightSpecialChars(),
      wrapping,
      EditorView.contentAttributes.of({ "aria-label": name, tabindex: "0" }),
      // Whatever else Escape does, it lets the next Tab leave the editor.
      keymap.of([{ key: "Escape", run: (view) => (view.setTabFocusMode(2_000), false) }]),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.updateListener.of(({ changes, docChanged, state, transactions }) => {
        if (!docChanged || transactions.some((change) => change.annotation(fromApp))) return;
        this.text = withChanges(this.text, changes, state.doc.toString());
        this.emit("edit", this.text);
      }),
    ];
    if (kind === "job") return [common, plainYaml];
    const forFiles = [
      common,
      lineNumbers(),
      highlightActiveLine(),
      bracketMatching(),
      matches,
      EditorView.contentAttributes.of({ "aria-description": "Tab indents. Press Escape and then Tab to leave." }),
      keymap.of([{ key: "Tab", run: acceptCompletion }, indentWithTab, ...lintKeymap]),
      // Ctrl-F is the search over all files. The editor's own is for replacing within one.
      keymap.of([
        { key: "Mod-h", mac: "Mod-Alt-f", run: openSearchPanel },
        { key: "Escape", run: closeSearchPanel, scope: "editor search-panel" },
        { key: "Mod-Alt-g", run: gotoLine },
      ]),
    ];
    if (kind !== "rules") return [forFiles, kind === "listing" ? [] : plainYaml];
    return [
      forFiles,
      language.of(languageOf(name, text)),
      EditorState.transactionExtender.of(({ docChanged, newDoc, startState }) => {
        const wanted = docChanged && languageOf(name, newDoc.toString());
        return wanted && wanted !== language.get(startState) ? { effects: language.reconfigure(wanted) } : null;
      }),
      ruleGutter((line) => this.emit("rule", `${name}:${line}`)),
      assist(name),
    ];
  }
}
