// The VS Code extension. It starts `allot lsp`: its own copy under the editor's Node.js, or the command that the user names.

import { workspace, type ExtensionContext } from "vscode";
import { LanguageClient, type Executable } from "vscode-languageclient/node.js";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const command = workspace.getConfiguration("allot").get<string>("command");
  const own: Executable = {
    command: process.execPath,
    args: [context.asAbsolutePath("bin.js"), "lsp"],
    options: { env: { ...process.env, ELECTRON_RUN_AS_NODE: "1" } },
  };
  // By name, since other extensions give these files other languages. The server passes over those without rules.
  const documentSelector = [{ scheme: "file", pattern: "**/*.{yml,yaml,j2}" }];
  client = new LanguageClient("allot", "allot", command ? { command, args: ["lsp"] } : own, { documentSelector });
  await client.start();
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}
