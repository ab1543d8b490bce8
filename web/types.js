// Writes generated/types.ts from the JSON Schemas of the engine's Rust types, which `cargo xtask types` leaves beside it.

import { readFileSync, writeFileSync } from "node:fs";

import { compile } from "json-schema-to-typescript";

/** @typedef {import("json-schema").JSONSchema7} Schema */

/**
 * The engine leaves out an optional key that has no value, but schemars lets every `Option` be null.
 * @param {string} _key
 * @param {Schema | null} schema
 */
function withoutOptionalNulls(_key, schema) {
  for (const [key, property] of Object.entries(schema?.properties ?? {})) {
    if (typeof property !== "object" || schema?.required?.includes(key)) continue;
    if (Array.isArray(property.type)) property.type = property.type.filter((type) => type !== "null");
    if (property.anyOf) property.anyOf = property.anyOf.filter((form) => Object(form).type !== "null");
  }
  return schema;
}

/**
 * The compiler drops the keys that stand beside `allOf` or `oneOf`, such as an enum's tag, unless they are a part too.
 * @param {string} _key
 * @param {Schema | null} schema
 */
function withKeysAsPart(_key, schema) {
  if (!schema?.properties || !(schema.allOf ?? schema.oneOf)) return schema;
  const { allOf = [], oneOf, description, ...own } = schema;
  return { description, allOf: [own, ...allOf, ...(oneOf ? [{ oneOf }] : [])] };
}

const generated = (/** @type {string} */ name) => new URL(`generated/${name}`, import.meta.url);
const definitions = JSON.parse(readFileSync(generated("types.json"), "utf8"), (key, schema) =>
  withKeysAsPart(key, withoutOptionalNulls(key, schema)),
);

const twin = Object.keys(definitions).find((name) => /\d$/.test(name));
if (twin) throw new Error(`two Rust types are named ${twin.slice(0, -1)}; give the new one a schemars(rename = "...")`);

// What a job may hold in JavaScript beyond JSON: `textOf` converts it.
definitions.JobData = {
  description: "Data in which a `Set` may stand for `{ $set: [...] }`.",
  tsType: "Data | Set<Data> | JobData[] | { [key: string]: JobData | undefined }",
};
definitions.Job.properties.now.tsType = "string | Date";
definitions.Job.properties.user.anyOf.push({ type: "null" });

const all = { anyOf: Object.keys(definitions).map((name) => ({ $ref: `#/definitions/${name}` })), definitions };
const bannerComment = "// Generated from the engine's Rust types.";
const types = await compile(all, "All", { additionalProperties: false, bannerComment });
// Unlike an interface, an alias can be assigned to `Data`.
const aliases = types.replace(/^export interface (\w+)/gm, "export type $1 =");
writeFileSync(generated("types.ts"), aliases.replace(/^export type All =[^;]*;/m, ""));
