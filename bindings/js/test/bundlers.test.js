// The npm package in an app that Vite, esbuild or webpack builds, as docs/web.md says to use each.

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, describe } from "node:test";
import { promisify } from "node:util";
import { browserName, serve } from "./browser.js";
import { webBuild } from "./folders.js";
import { useBrowser, waitForText } from "./support.js";

const PROGRAM = `
  import { createNetwork, load } from "texelnet";
  async function compute() {
    const network = await createNetwork();
    network.output("y", network.layer("Neg", [network.input("x", [1])]));
    return (await (await load(network)).run(Float32Array.of(7)))[0].data[0];
  }
  compute().catch((error) => error.message).then((text) => document.body.append("gives " + text));`;

const locating = (file) => `import { loadWasm } from "texelnet"; import wasm from "${file}"; loadWasm(wasm);`;

describe("bundlers", { skip: browserName !== "chromium" }, () => {
  const { pageTest } = useBrowser();
  const cleanUps = [];
  after(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });

  function makeApp(prologue, script = 'type="module" src="main.js"') {
    const root = mkdtempSync(path.join(tmpdir(), "texelnet-app-"));
    cleanUps.push(() => rmSync(root, { recursive: true }));
    cpSync(path.join(webBuild, "package/js"), path.join(root, "node_modules/texelnet"), { recursive: true });
    writeFileSync(path.join(root, "package.json"), '{"type": "module", "dependencies": {"texelnet": "*"}}');
    writeFileSync(path.join(root, "main.js"), prologue + PROGRAM);
    const page = `<!doctype html><link rel="icon" href="data:,"><body><script ${script}></script>`;
    writeFileSync(path.join(root, "index.html"), page);
    return root;
  }

  async function outcomeAt(page, url) {
    await page.goto(url);
    await waitForText(page, "body", "gives");
    return (await page.textContent("body")).trim();
  }

  async function outcomeIn(page, folder) {
    const server = await serve({ app: folder });
    cleanUps.push(() => server.close());
    return outcomeAt(page, `${server.url}app/`);
  }

  async function outcomeInViteServer(page, root) {
    const { createServer } = await import("vite");
    const server = await createServer({ root, logLevel: "error", server: { host: "127.0.0.1", port: 0, hmr: false } });
    cleanUps.push(() => server.close());
    return outcomeAt(page, (await server.listen()).resolvedUrls.local[0]);
  }

  pageTest("Vite's dev server runs it once it is told of the .wasm, and until then it says so", {}, async (page) => {
    assert.match(await outcomeInViteServer(page, makeApp("")), /is no WebAssembly file.*call loadWasm\(\)/);
    assert.equal(await outcomeInViteServer(page, makeApp(locating("texelnet/texelnet.wasm?url"))), "gives -7");
  });

  pageTest("Vite builds it", {}, async (page) => {
    const root = makeApp(locating("texelnet/texelnet.wasm?url"));
    await (await import("vite")).build({ root, base: "./", logLevel: "error" });
    assert.equal(await outcomeIn(page, path.join(root, "dist")), "gives -7");
  });

  pageTest("esbuild builds it, with the .wasm as a file or as bytes", {}, async (page) => {
    const { build } = await import("esbuild");
    for (const [format, loader] of [
      ["esm", "file"],
      ["iife", "binary"],
    ]) {
      const root = makeApp(locating("texelnet/texelnet.wasm"), 'type="module" src="bundle.js"');
      const files = { absWorkingDir: root, entryPoints: ["main.js"], outfile: "bundle.js" };
      await build({ ...files, bundle: true, format, loader: { ".wasm": loader }, logLevel: "error" });
      assert.equal(await outcomeIn(page, root), "gives -7");
    }
  });

  pageTest("webpack builds it with no help", {}, async (page) => {
    const root = makeApp("", 'src="dist/main.js"');
    const webpack = promisify((await import("webpack")).default);
    const output = { path: path.join(root, "dist") };
    const stats = await webpack({ mode: "production", context: root, entry: "./main.js", output });
    assert.ok(!stats.hasErrors(), stats.toString());
    assert.equal(await outcomeIn(page, root), "gives -7");
  });
});
