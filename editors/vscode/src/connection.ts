import { homedir } from "node:os";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { asNotice, findServer } from "./programs";
import { type Status, StatusBar } from "./status";

export const SECTION = "hermesPluginLsp";

/** The one server of this window. */
export class Connection {
  readonly log = vscode.window.createOutputChannel("Hermes Plugin", { log: true });
  private readonly statusBar = new StatusBar();
  private client?: LanguageClient;
  private attempts = 0;

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(this.log, this.statusBar);
  }

  /** Whether a start has been tried, whatever came of it. */
  get wanted(): boolean {
    return this.attempts > 0;
  }

  /** For a command: tries again where the last start failed, or its question to the user went unanswered. */
  async demand(): Promise<LanguageClient | undefined> {
    if (!this.client) {
      await this.restart();
    }
    return this.client;
  }

  async restart(): Promise<void> {
    const attempt = ++this.attempts;
    try {
      await this.stop();
      const command = await findServer(this.context);
      if (command && attempt === this.attempts) {
        this.log.info(`Starting ${command}`);
        this.client = this.connect(command);
        await this.client.start();
      }
    } catch (error) {
      this.report(error as Error);
    }
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // A client can be stopped only once it has started, and one that failed to start has nothing to stop.
    await client
      ?.start()
      .then(() => client.dispose())
      .catch((error: Error) => this.log.warn(error.message));
    this.statusBar.clear();
  }

  report(error: Error): void {
    this.log.error(error.message);
    void vscode.window.showErrorMessage(asNotice(`Hermes Plugin: ${error.message}`));
  }

  private connect(command: string): LanguageClient {
    const client = new LanguageClient(
      SECTION,
      "Hermes Plugin",
      // Started outside the workspace, so that no relative entry of PATH or PYTHONPATH leads into it.
      { command, args: ["serve"], options: { cwd: homedir() } },
      {
        documentSelector: [
          ...["python", "yaml"].map((language) => ({ scheme: "file", language })),
          { scheme: "file", pattern: "**/{pyproject,hermes-plugin-lsp}.toml" },
        ],
        outputChannel: this.log,
        initializationOptions: () => ({
          ...vscode.workspace.getConfiguration().get<object>(SECTION),
          trusted: vscode.workspace.isTrusted,
        }),
        synchronize: { configurationSection: SECTION },
      },
    );
    client.onNotification(`${SECTION}/status`, (status: Status) => this.statusBar.update(status));
    return client;
  }
}
