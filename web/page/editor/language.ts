// Highlighting of rule files: YAML, the Python or Rhai inside it, `{templates}`, and Jinja.

import { yamlLanguage } from "@codemirror/lang-yaml";
import { indentService, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { python } from "@codemirror/legacy-modes/mode/python";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import type { Extension } from "@codemirror/state";
import { Decoration, MatchDecorator } from "@codemirror/view";
import { parseMixed, type Input, type NestedParse, type Parser, type SyntaxNodeRef } from "@lezer/common";
import { tagHighlighter, tags } from "@lezer/highlight";

import { decorating } from "./wrapping.js";

const CODE_KEY = /^(if|execute|rank|walltime|(min_|max_)?(accepted_)?(cores|mem|gpus))$/;
/** Keys whose values, at any depth, are plain data or templates even if they are named like code. */
const TEXT_KEY = /^(env|params|context|resubmit|nodes|destination_name_override|fail)$/;

/** Whether the value at a path of keys is code. The first two keys are a section and an entry's name. */
export function isCode(path: string[]): boolean {
  return CODE_KEY.test(path.at(-1) ?? "") && !path.slice(2).some((key) => TEXT_KEY.test(key));
}

export function isTemplate(path: string[]): boolean {
  return path.slice(2).some((key) => TEXT_KEY.test(key) && key !== "context" && key !== "nodes");
}

function pathOf(node: SyntaxNodeRef, input: Input): string[] {
  const path = [];
  for (let above = node.node.parent; above; above = above.parent) {
    const key = above.name === "Pair" ? above.getChild("Key") : null;
    if (key) path.unshift(input.read(key.from, key.to));
  }
  return path;
}

function embedded(code: Parser, node: SyntaxNodeRef, input: Input): NestedParse | null {
  if (!/^(Literal|QuotedLiteral|BlockLiteralContent)$/.test(node.name) || node.node.parent?.name === "Key") return null;
  const path = pathOf(node, input);
  const quote = node.name === "QuotedLiteral" ? 1 : 0;
  const whole = { from: node.from + quote, to: node.to - quote };
  if (isCode(path)) return whole.from < whole.to ? { parser: code, overlay: [whole] } : null;
  if (!isTemplate(path)) return null;
  const fields = [...input.read(node.from, node.to).matchAll(/(?<!\{)\{([^{}]+)\}/g)];
  const overlay = fields.map(({ index, 0: field }) => ({
    from: node.from + index + 1,
    to: node.from + index + field.length - 1,
  }));
  return overlay.length > 0 ? { parser: code, overlay } : null;
}

function ruleLanguage(code: StreamLanguage<unknown>): Extension {
  return yamlLanguage.configure({ wrap: parseMixed((node, input) => embedded(code.parser, node, input)) });
}

const jinjaMatcher = new MatchDecorator({
  regexp: /\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}/g,
  decoration: Decoration.mark({ class: "tok-jinja" }),
});

const jinja = decorating(jinjaMatcher);

const withPython = ruleLanguage(StreamLanguage.define(python));
// Rhai's tokens are Rust's.
const withRhai = ruleLanguage(StreamLanguage.define(rust));
const templates = new Map([withPython, withRhai].map((language) => [language, [language, jinja]]));

export const isRhai = (text: string): boolean => /^[^#\n]*\blanguage:\s*["']?rhai\b/m.test(text);

/** Equal for equal kinds of file, so that the editor can tell when it must switch. */
export function languageOf(name: string, text: string): Extension {
  const language = isRhai(text) ? withRhai : withPython;
  return (name.endsWith(".j2") && templates.get(language)) || language;
}

export const plainYaml: Extension = yamlLanguage;

/** A new line lines up with the key above it, or goes under it. The syntax tree is no guide to a half-typed file. */
export const indentation: Extension = indentService.of((context, at) => {
  const { text, from } = context.lineAt(at, -1);
  const above = text.slice(0, at - from);
  const isKey = /^\s*(- +)+[^\s#].*:(\s|$)/.test(above);
  const own = (isKey ? /^\s*(- +)*/ : /^\s*/).exec(above)?.[0].length ?? 0;
  return /:(\s+[|>][-+]?)?\s*$/.test(above) ? own + context.unit : own;
});

export const highlighting = syntaxHighlighting(
  tagHighlighter([
    { tag: tags.definition(tags.propertyName), class: "tok-key" },
    { tag: [tags.keyword, tags.labelName, tags.typeName], class: "tok-keyword" },
    { tag: tags.string, class: "tok-string" },
    { tag: [tags.number, tags.atom, tags.bool], class: "tok-number" },
    { tag: [tags.variableName, tags.propertyName], class: "tok-name" },
    { tag: [tags.operator, tags.punctuation], class: "tok-mark" },
    { tag: tags.comment, class: "tok-comment" },
  ]),
);
