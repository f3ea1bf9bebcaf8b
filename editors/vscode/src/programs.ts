import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { installedServer, offerToInstall } from "./install";

const SERVER = "hermes-plugin-lsp";

/** The user's setting, else PATH, else our own install. Where there is none, the user is told why. */
export async function findServer(context: vscode.ExtensionContext): Promise<string | undefined> {
  const setting = vscode.workspace.getConfiguration("hermesPluginLsp").get<string>("serverPath");
  if (setting) {
    const named = setting.replace(/^~(?=[\\/])/, homedir());
    if (path.isAbsolute(named) && isProgram(named)) {
      return !isInWorkspace(named) || (await consents(context, named)) ? named : undefined;
    }
    void vscode.window.showErrorMessage(`hermesPluginLsp.serverPath is not the full path of a program: ${setting}`);
    return undefined;
  }
  const candidates = onPath(SERVER);
  const outside = candidates.find((program) => !isInWorkspace(program));
  const found = outside ?? [installedServer(context)].find(isProgram);
  if (found) {
    return found;
  }
  if (candidates.length && (await consents(context, candidates[0]))) {
    return candidates[0];
  }
  const pythons = ["python3", "python"].flatMap(onPath).filter((program) => !isInWorkspace(program));
  return offerToInstall(context, pythons);
}

function onPath(name: string): string[] {
  const file = process.platform === "win32" ? `${name}.exe` : name;
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.map((folder) => path.join(folder, file)).filter(isProgram);
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function isInWorkspace(program: string): boolean {
  const spellings = [program, realpathSync(path.dirname(program)), realpathSync(program)];
  return (vscode.workspace.workspaceFolders ?? [])
    .flatMap(({ uri }) =>
      statSync(uri.fsPath, { throwIfNoEntry: false }) ? [uri.fsPath, realpathSync(uri.fsPath)] : [],
    )
    .some((folder) => spellings.some((spelling) => isInside(folder, spelling)));
}

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

/** The answer is kept in VS Code's own storage, where no file of the workspace can give it. */
async function consents(context: vscode.ExtensionContext, program: string): Promise<boolean> {
  const question = asNotice(`${SERVER} was found inside this workspace, at ${program}.`);
  if (!vscode.workspace.isTrusted) {
    void vscode.window.showWarningMessage(`${question} It is not run in Restricted Mode.`);
    return false;
  }
  const key = `consent:${program}`;
  if (!context.workspaceState.get(key) && (await vscode.window.showWarningMessage(`${question} Run it?`, "Run"))) {
    await context.workspaceState.update(key, true);
  }
  return context.workspaceState.get(key, false);
}

/** A notification is plain text but for Markdown's links, which can run commands. */
export function asNotice(message: string): string {
  return message.replaceAll("](", "] (");
}
