// The editor as the Yew app drives it. The app owns the text; the editor keeps each file's cursor and undo history.

import { acceptCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap, setDiagnostics, type Diagnostic as Underline } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";

import type { Diagnostic } from "../../package/src/browser.js";
import { assist, note, type Vocabulary } from "./assist.js";
import { ruleGutter, setRuleMarks, type RuleMarks } from "./gutter.js";
import { highlighting, indentation, languageOf, plainYaml } from "./language.js";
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

export class Editor {
  private readonly view: EditorView;
  private readonly others = new Map<string, { state: EditorState; scroll: ReturnType<EditorView["scrollSnapshot"]> }>();
  private name?: string;
  private text = "";
  private lineEnd = "\n";
  private vocabulary: Vocabulary = [null, null];

  constructor(
    parent: Element,
    private readonly forRules: boolean,
    private readonly emit: (kind: "edit" | "rule" | "fix", detail: string) => void,
  ) {
    this.view = new EditorView({ parent });
  }

  show(name: string, text: string): void {
    if (name === this.name && text === this.text) return;
    if (name !== this.name) this.switchTo(name, text);
    this.text = text;
    this.lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
    const changes = difference(this.view.state.doc.toString(), text.replace(/\r\n?/g, "\n"));
    this.view.dispatch({ changes, annotations: [fromApp.of(true), isolateHistory.of("full")] });
  }

  setDiagnostics(json: string): void {
    const underlines = (JSON.parse(json) as Diagnostic[]).map((found): Underline => {
      const actions = found.fix && [{ name: found.fix.title, apply: () => this.emit("fix", JSON.stringify(found)) }];
      const renderMessage = (): Node => note(found.message, found.help ?? "", found.code);
      const { severity, message } = found;
      return { ...rangeOf(this.view.state.doc, found), severity, message, renderMessage, actions };
    });
    this.view.dispatch(setDiagnostics(this.view.state, underlines));
  }

  setRuleMarks(json: string): void {
    this.view.dispatch({ effects: setRuleMarks.of(JSON.parse(json) as RuleMarks) });
  }

  setVocabulary(json: string): void {
    this.vocabulary = JSON.parse(json) as Vocabulary;
  }

  reveal(placeJson: string): void {
    const { from, to } = rangeOf(this.view.state.doc, JSON.parse(placeJson) as Stretch);
    const head = Math.min(to, this.view.state.doc.lineAt(from).to);
    this.view.dispatch({
      selection: { anchor: from, head },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
    // On a narrow screen the editor is not on show until the app has drawn again.
    requestAnimationFrame(() => this.view.focus());
  }

  destroy(): void {
    this.view.destroy();
  }

  private switchTo(name: string, text: string): void {
    if (this.name !== undefined)
      this.others.set(this.name, { state: this.view.state, scroll: this.view.scrollSnapshot() });
    const kept = this.others.get(name);
    this.name = name;
    this.view.setState(kept?.state ?? EditorState.create({ doc: text, extensions: this.extensions(name, text) }));
    this.view.dispatch({ effects: kept?.scroll ?? EditorView.scrollIntoView(0) });
  }

  private extensions(name: string, text: string): Extension {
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
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        if (!docChanged || transactions.some((change) => change.annotation(fromApp))) return;
        this.text = state.doc.sliceString(0, state.doc.length, this.lineEnd);
        this.emit("edit", this.text);
      }),
    ];
    if (!this.forRules) return [common, plainYaml];
    return [
      common,
      language.of(languageOf(name, text)),
      EditorState.transactionExtender.of(({ docChanged, newDoc, startState }) => {
        const wanted = docChanged && languageOf(name, newDoc.toString());
        return wanted && wanted !== language.get(startState) ? { effects: language.reconfigure(wanted) } : null;
      }),
      lineNumbers(),
      ruleGutter((line) => this.emit("rule", `${name}:${line}`)),
      highlightActiveLine(),
      bracketMatching(),
      assist(() => this.vocabulary),
      EditorView.contentAttributes.of({ "aria-description": "Tab indents. Press Escape and then Tab to leave." }),
      keymap.of([{ key: "Tab", run: acceptCompletion }, indentWithTab, ...searchKeymap, ...lintKeymap]),
    ];
  }
}
