import * as vscode from "vscode";
import { isInside } from "./programs";

const ICONS = {
  idle: "circle-outline",
  running: "sync~spin",
  passed: "pass",
  failed: "error",
  inconclusive: "question",
  blocked: "shield",
};

/** The parameters of the notification `hermesPluginLsp/status`. */
export interface Status {
  root: string;
  host: string;
  sandbox: string | null;
  state: keyof typeof ICONS | "closed";
  summary: string;
}

/** Shows the host, the sandbox and the doctor's verdict for the plugin in the active editor. */
export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  private readonly listener = vscode.window.onDidChangeActiveTextEditor(() => this.show());
  private readonly byRoot = new Map<string, Status>();

  constructor() {
    this.item.name = "Hermes Plugin";
    this.item.command = "hermesPlugin.runDoctor";
  }

  update(status: Status): void {
    this.byRoot.set(vscode.Uri.parse(status.root).fsPath, status);
    this.show();
  }

  clear(): void {
    this.byRoot.clear();
    this.show();
  }

  dispose(): void {
    this.listener.dispose();
    this.item.dispose();
  }

  private show(): void {
    const file = vscode.window.activeTextEditor?.document.uri.fsPath;
    const roots = [...this.byRoot.keys()].filter((root) => file && isInside(root, file));
    const status = this.byRoot.get(roots.sort().at(-1) ?? "");
    if (!status || status.state === "closed") {
      this.item.hide();
      return;
    }
    const verdict = { idle: "not run", blocked: "static checks only" }[status.state as string] ?? status.state;
    const sandbox = status.sandbox === "none" ? "no sandbox" : status.sandbox;
    this.item.text = `$(${ICONS[status.state]}) ${[status.host, sandbox, verdict].filter(Boolean).join(" · ")}`;
    this.item.tooltip = status.summary;
    this.item.show();
  }
}
