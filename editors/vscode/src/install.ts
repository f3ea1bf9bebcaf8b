import { execFile } from "node:child_process";
import { mkdir, readdir } from "node:fs/promises";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

const run = promisify(execFile);

function environment(context: vscode.ExtensionContext): string {
  return path.join(context.globalStorageUri.fsPath, `server-${context.extension.packageJSON.version}`);
}

function programIn(environment: string, name: string): string {
  return path.join(environment, ...(process.platform === "win32" ? ["Scripts", `${name}.exe`] : ["bin", name]));
}

export function installedServer(context: vscode.ExtensionContext): string {
  return programIn(environment(context), "hermes-plugin-lsp");
}

export async function offerToInstall(context: vscode.ExtensionContext, pythons: string[]): Promise<string | undefined> {
  const answer = await vscode.window.showInformationMessage(
    "hermes-plugin-lsp is not on PATH. Install the copy that comes with this extension? pip will fetch its dependencies.",
    "Install",
    "Set Its Path",
  );
  if (answer === "Set Its Path") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "hermesPluginLsp.serverPath");
  } else if (answer === "Install") {
    const progress = { location: vscode.ProgressLocation.Notification, title: "Installing hermes-plugin-lsp" };
    await vscode.window.withProgress(progress, () => install(context, pythons));
    return installedServer(context);
  }
  return undefined;
}

async function install(context: vscode.ExtensionContext, pythons: string[]): Promise<void> {
  const folder = environment(context);
  const options = { cwd: path.dirname(folder) };
  await mkdir(options.cwd, { recursive: true });
  await run(await recentPython(pythons, options), ["-I", "-m", "venv", "--clear", folder], options);
  // By file and never by name: on a package index the name may be anyone's.
  const dist = context.asAbsolutePath("dist");
  const wheels = (await readdir(dist)).filter((name) => name.endsWith(".whl")).map((name) => path.join(dist, name));
  await run(programIn(folder, "python"), ["-I", "-m", "pip", "install", "--quiet", ...wheels], options);
}

async function recentPython(pythons: string[], options: { cwd: string }): Promise<string> {
  for (const python of pythons) {
    const checked = run(python, ["-I", "-c", "import sys; sys.exit(sys.version_info < (3, 11))"], options);
    if (
      await checked.then(
        () => true,
        () => false,
      )
    ) {
      return python;
    }
  }
  throw new Error(`it needs Python 3.11 or later on PATH (tried: ${pythons.join(", ") || "none found"})`);
}
