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

async function pick(text) {
  await find(".quick-input-list .monaco-list-row", text).click();
}

async function command(title) {
  await keyboard.press("F1");
  await find(".quick-input-box input").fill(`>${title}`);
  await pick(title);
}

async function open(name) {
  await find(".explorer-folders-view .monaco-list-row", name).dblclick();
  await sees(".tab.active", name);
  await find(".editor-instance .view-lines").click();
  await keyboard.press("Control+End");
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
    await keyboard.press("Control+Period");
    await sees(".action-widget .monaco-list-row", "Remove 'ghost_tool'");
    while (!(await find(".action-widget .monaco-list-row.focused").innerText()).includes("Remove")) {
      await keyboard.press("ArrowDown");
    }
    await keyboard.press("Enter");
    await find(".squiggly-warning").waitFor({ state: "detached" });

    await open("plugin.py");
    await keyboard.type('    ctx.register_hook("post_tool_c');
    await keyboard.press("Control+Space");
    await sees(".suggest-widget .monaco-list-row.focused", "post_tool_call");
    await keyboard.press("Enter");
    await seesCode('ctx.register_hook("post_tool_call"');
    await keyboard.press("Escape");
    await keyboard.press("End");
    await keyboard.press("Shift+Home");
    await keyboard.press("Shift+Home");
    await keyboard.press("Delete");

    await open("plugin.yaml");
    await find(".editor-instance .view-line span span", "morning_ping").dblclick();
    await keyboard.press("F2");
    await find(".rename-box input").fill("dawn_ping");
    await keyboard.press("Enter");
    await seesCode("- dawn_ping");

    await saveRaisingRegister();
    await sees(".squiggly-error");
    await seesStatus("failed");
    await sees(".codelens-decoration", "Doctor failed");
    await keyboard.press("Control+Shift+M");
    await seesProblem(/the kettle is cold.*Ln 7/);
    await find(".markers-panel a.monaco-link").click();
    await sees(".tab.active", ".md");
  },

  async commands() {
    await open("plugin.py");
    await seesStatus("not run");
    await find(".codelens-decoration a", "Run the doctor").click();
    await seesStatus("passed");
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
