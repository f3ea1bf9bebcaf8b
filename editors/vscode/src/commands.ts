import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";

let answers: vscode.OutputChannel | undefined;

export async function runDoctor(client: LanguageClient): Promise<void> {
  await execute(client, "runDoctor", activeFile());
}

export async function callTool(client: LanguageClient): Promise<void> {
  const file = activeFile();
  const tools = await execute<{ name: string; arguments: string }[]>(client, "listTools", file);
  const items = tools.map((tool) => ({ label: tool.name, example: tool.arguments }));
  const tool = await vscode.window.showQuickPick(items, { title: "Call which tool?" });
  const json = tool && (await vscode.window.showInputBox({ title: "Arguments, as JSON", value: tool.example }));
  if (tool && json !== undefined) {
    const { lines } = await execute<{ lines: string[] }>(client, "callTool", file, tool.label, json);
    answers ??= vscode.window.createOutputChannel("Hermes Plugin: Tool");
    answers.replace(lines.join("\n"));
    answers.show(true);
  }
}

export async function newPlugin(client: LanguageClient): Promise<void> {
  const kind = await vscode.window.showQuickPick(execute<string[]>(client, "listKinds"), { title: "Kind of plugin" });
  const name = kind && (await vscode.window.showInputBox({ title: "Name of the plugin", placeHolder: "my-plugin" }));
  const parent = name && (await chooseFolder());
  if (parent) {
    const manifest = await execute<string>(client, "newPlugin", parent.toString(), name, kind);
    await vscode.window.showTextDocument(vscode.Uri.parse(manifest));
  }
}

async function chooseFolder(): Promise<vscode.Uri | undefined> {
  const folders = vscode.workspace.workspaceFolders;
  if (folders) {
    return (folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick())?.uri;
  }
  return (await vscode.window.showOpenDialog({ canSelectFiles: false, canSelectFolders: true }))?.[0];
}

function activeFile(): string {
  return vscode.window.activeTextEditor?.document.uri.toString() ?? "";
}

function execute<Result>(client: LanguageClient, name: string, ...args: unknown[]): Promise<Result> {
  return client.sendRequest(ExecuteCommandRequest.type, { command: `hermesPluginLsp.${name}`, arguments: args });
}
