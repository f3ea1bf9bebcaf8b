// Fills dist/ with the bundled extension and the wheel that its offer to install uses.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";

rmSync("dist", { recursive: true, force: true });
buildSync({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});

// Built from a copy, because setuptools would pack whatever an earlier build left in the checkout.
const copy = mkdtempSync(join(tmpdir(), "hermes-plugin-lsp-"));
try {
  for (const name of ["pyproject.toml", "README.md", "analysis", "runtime", "server"]) {
    cpSync(join("..", "..", name), join(copy, name), { recursive: true });
  }
  const python = process.platform === "win32" ? "python" : "python3";
  execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", copy], {
    stdio: "inherit",
  });
} finally {
  rmSync(copy, { recursive: true });
}
