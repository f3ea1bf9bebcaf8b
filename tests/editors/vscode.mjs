// Scenarios for test_vscode.py: node vscode.mjs SCENARIO URL CHROMIUM, run where playwright-core is installed.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

const { chromium } = createRequire(`${process.cwd()}/`)("playwright-core");
const [scenario, url, executablePath] = process.argv.slice(2);

const browser = await chromium.launch({
  executablePath,
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ],
});
const page = await browser.newPage({ viewport: { width: 1000, height: 520 } });
page.setDefaultTimeout(120_000);

const { keyboard } = page;
const find = (selector, hasText) => page.locator(selector, { hasText }).first();
const sees = (selector, text) => find(selector, text).waitFor();
const seesCode = (code) => sees(".editor-instance .view-line", code);
const seesStatus = (text) => sees(".statusbar-item", text);
const seesProblem = (text) => sees(".markers-panel .monaco-list-row", text);
const press = (label) => find(".notification-toast .monaco-button, .monaco-dialog-box .monaco-button", label).click();

/** For a gesture that is harmless twice. VS Code drops one that lands on something that it is redrawing. */
async function insist(gesture, selector, text) {
  for (let tries = 1; ; tries++) {
    await gesture();
    try {
      return await find(selector, text).waitFor({ timeout: tries * 5000 });
    } catch (error) {
      if (tries === 6) throw error;
    }
  }
}

async function pick(text) {
  await find(".quick-input-list .monaco-list-row", text).click();
}

async function command(title) {
  await insist(() => keyboard.press("F1"), ".quick-input-box input:focus");
  await find(".quick-input-box input").fill(`>${title}`);
  await pick(title);
}

async function open(name) {
  // The tab changes before the editor does.
  const editor = `.editor-instance .monaco-editor[data-uri$="/${name}"]`;
  await insist(() => find(".explorer-folders-view .monaco-list-row", name).dblclick(), editor);
  await insist(() => find(`${editor} .view-lines`).click(), `${editor}.focused`);
  await keyboard.press("Control+End");
}

/** VS Code cancels the request when any extension adds a provider, and then says that there are no code actions. */
async function showQuickFixes() {
  const [menu, refusal] = [".action-widget .monaco-list-row", ".monaco-editor-overlaymessage"];
  for (let tries = 0; tries < 10; tries++) {
    await keyboard.press("Control+Period");
    await sees(`${menu}, ${refusal}`);
    if (await find(menu).isVisible()) return;
    await keyboard.press("Escape");
    await find(refusal).waitFor({ state: "detached" });
  }
  assert.fail("VS Code offers no code actions");
}

async function typeGhost() {
  await open("plugin.yaml");
  await keyboard.type("  - ghost_tool");
  await sees(".squiggly-warning");
  await keyboard.press("Escape");
}

async function saveRaisingRegister() {
  await open("plugin.py");
  await keyboard.insertText('    raise RuntimeError("the kettle is cold")');
  await command("File: Save All");
  await find(".tab.dirty").waitFor({ state: "detached" });
}

const scenarios = {
  async journey() {
    await typeGhost();
    await seesStatus("not run");
    await sees(".lightBulbWidget, [class*=codicon-gutter-lightbulb]");
    await showQuickFixes();
    await sees(".action-widget .monaco-list-row", "Remove 'ghost_tool'");
    while (!(await find(".action-widget .monaco-list-row.focused").innerText()).includes("Remove")) {
      await keyboard.press("ArrowDown");
    }
    await keyboard.press("Enter");
    await find(".squiggly-warning").waitFor({ state: "detached" });

    await open("plugin.py");
    await keyboard.type('    ctx.register_hook("post_tool_c');
    await insist(() => keyboard.press("Control+Space"), ".suggest-widget .monaco-list-row.focused", "post_tool_call");
    await keyboard.press("Enter");
    await seesCode('ctx.register_hook("post_tool_call"');
    await keyboard.press("Escape");
    await keyboard.press("End");
    await keyboard.press("Shift+Home");
    await keyboard.press("Shift+Home");
    await keyboard.press("Delete");

    await open("plugin.yaml");
    await find(".editor-instance .view-line span span", "morning_ping").dblclick();
    await insist(() => keyboard.press("F2"), ".rename-box input:focus");
    await find(".rename-box input").fill("dawn_ping");
    await keyboard.press("Enter");
    await seesCode("- dawn_ping");

    await saveRaisingRegister();
    await sees(".squiggly-error");
    await seesStatus("failed");
    await sees(".codelens-decoration", "Doctor failed");
    await keyboard.press("Control+Shift+M");
    await seesProblem(/the kettle is cold.*Ln 7/);
    await insist(() => find(".markers-panel a.monaco-link").click(), ".tab.active", ".md");
  },

  async commands() {
    await open("plugin.py");
    await seesStatus("not run");
    await insist(() => find(".codelens-decoration a", /doctor/i).click(), ".statusbar-item", "passed");
    await command("Hermes Plugin: Restart the Server");
    await seesStatus("not run");
    await command("Hermes Plugin: Run the Doctor");
    await seesStatus("passed");

    await command("Hermes Plugin: Call a Tool");
    await pick("morning_ping");
    await sees(".quick-input-title", "Arguments");
    await keyboard.press("Enter");
    await sees(".output-view .view-line", "awake");

    await command("Hermes Plugin: New Plugin");
    await pick(/^hooks$/);
    await sees(".quick-input-title", "Name");
    await keyboard.type("greeter\n");
    await seesCode('name: "greeter"');
    await command("Hermes Plugin: Show the Log");
    await sees(".output-view .view-line", "Starting");
  },

  async restricted() {
    await press("No, I don't trust");
    await typeGhost();
    await seesStatus("static checks only");
    await saveRaisingRegister();
    await command("Hermes Plugin: Run the Doctor");
    await sees(".notification-toast", "untrusted workspace");
    assert.equal(await page.locator(".squiggly-error").count(), 0);
  },

  async install() {
    await sees(".notification-toast", "inside this workspace");
    await command("Notifications: Clear All Notifications");
    await press("Install");
    await typeGhost();
  },
};

try {
  await page.goto(url);
  await scenarios[scenario]();
} catch (error) {
  await page.screenshot({ path: process.env.FAILURE_PICTURE });
  throw error;
} finally {
  await browser.close();
}
