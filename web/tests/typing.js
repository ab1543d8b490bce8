// A person at the keyboard: every key is pressed, so that each half-typed value is met too.

/** Selects all of a field, deletes it, and types this in its place. */
export async function retype(app, label, text) {
  const field = app.field(label);
  await field.press("ControlOrMeta+a");
  await field.press("Backspace");
  await field.pressSequentially(text);
  await app.settled();
}

/** An editor's text, as far as it is drawn. */
export const textOf = async (editor) => (await editor.locator(".cm-line").allTextContents()).join("\n");

/** Does something in the job's YAML view, and returns to the form. */
async function inYamlView(app, use) {
  await app.openTab("YAML");
  const result = await use(app.page.getByRole("textbox", { name: "Job as YAML" }));
  await app.openTab("Form");
  return result;
}

export const jobText = (app) => inYamlView(app, textOf);

export const pasteJob = (app, text) =>
  inYamlView(app, async (editor) => {
    await editor.press("ControlOrMeta+a");
    await app.page.keyboard.insertText(text);
  });
