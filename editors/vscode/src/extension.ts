import { existsSync, readFileSync, statSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { callTool, newPlugin, runDoctor } from "./commands";
import { Connection, SECTION } from "./connection";

let connection: Connection;

export function activate(context: vscode.ExtensionContext): void {
  connection = new Connection(context);
  const withClient = (command: (client: LanguageClient) => Promise<void>) => async () => {
    const client = await connection.demand();
    await (client && command(client).catch((error) => connection.report(error)));
  };
  const consider = (document: vscode.TextDocument) =>
    !connection.wanted && mayBeInPlugin(document) && connection.restart();

  context.subscriptions.push(
    vscode.commands.registerCommand("hermesPlugin.runDoctor", withClient(runDoctor)),
    vscode.commands.registerCommand("hermesPlugin.callTool", withClient(callTool)),
    vscode.commands.registerCommand("hermesPlugin.newPlugin", withClient(newPlugin)),
    vscode.commands.registerCommand("hermesPlugin.restart", () => connection.restart()),
    vscode.commands.registerCommand("hermesPlugin.showLog", () => connection.log.show()),
    vscode.workspace.onDidOpenTextDocument(consider),
    vscode.workspace.onDidGrantWorkspaceTrust(() => connection.wanted && connection.restart()),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration(`${SECTION}.serverPath`) && connection.wanted && connection.restart(),
    ),
  );
  vscode.workspace.textDocuments.forEach(consider);
  void vscode.workspace.findFiles("**/plugin.{yaml,yml}", "**/node_modules/**", 1).then(async (found) => {
    if (found.length && !connection.wanted) {
      await connection.restart();
    }
  });
}

export function deactivate(): Promise<void> {
  return connection.stop();
}

/** Only a reason to start the server, which has the last word on what is a plugin. */
function mayBeInPlugin({ uri, languageId }: vscode.TextDocument): boolean {
  if (uri.scheme !== "file" || !["python", "yaml"].includes(languageId)) {
    return false;
  }
  for (let folder = path.dirname(uri.fsPath); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    const project = path.join(folder, "pyproject.toml");
    const hasEntryPoint =
      statSync(project, { throwIfNoEntry: false })?.isFile() && readFileSync(project).includes("hermes_agent.");
    if (hasEntryPoint || ["plugin.yaml", "plugin.yml"].some((name) => existsSync(path.join(folder, name)))) {
      return true;
    }
  }
  return false;
}
