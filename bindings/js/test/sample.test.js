import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { root } from "./folders.js";
import { NO_CAMERA, drop, painting, screenshot, startWith, url } from "./site.js";
import { assertNear, download, useBrowser, waitForText } from "./support.js";

const { pageTest } = useBrowser({ fakeCamera: true });

const SMALL = startWith({ size: "160" });

pageTest("the camera is painted live, and again after a lost context", { url, before: SMALL }, async (page) => {
  const changes = async () => {
    await waitForText(page, "#status", /160×\d+ · [\d.]+ frames\/s/);
    await page.waitForFunction((old) => document.getElementById("canvas").toDataURL() !== old, await painting(page));
  };
  await changes();
  await screenshot(page, "camera");

  await page.evaluate(async () => {
    const { lose } = await import("/test/kit.js");
    globalThis.restore = await lose(document.getElementById("canvas").getContext("webgl2"));
  });
  await waitForText(page, "#status", "context was lost");
  assert.ok(await page.isDisabled("#save"));
  await page.evaluate(() => globalThis.restore());
  await changes();

  await page.click("#camera");
  await waitForText(page, "#status", /160×\d+ · \d+ ms/);
  assert.ok(await page.isHidden("#credit"), "the last frame stays, in place of the page's own photo");
  assert.ok(!(await page.isDisabled("#save")));
  assert.ok(await page.isHidden("#message"));
  assert.equal(await page.evaluate(() => document.getElementById("canvas").getContext("webgl2").getError()), 0);
});

pageTest(
  "with no camera, a dropped picture is painted in either style",
  { url, before: SMALL + NO_CAMERA },
  async (page) => {
    await waitForText(page, "#message", "No camera was found");
    await waitForText(page, "#status", /160×108 · \d+ ms/);
    assert.ok(await page.isVisible("#credit"));
    await screenshot(page, "no-camera");

    const before = await painting(page);
    await drop(page, "notes.txt", Buffer.from("not a picture"));
    await waitForText(page, "#message", "notes.txt is not a picture");
    await waitForText(page, "#status", /\d+ ms/);
    assert.equal(await painting(page), before);

    await drop(page, "cat.jpg", readFileSync(path.join(root, "data/photos/cat.jpg")));
    await page.waitForFunction(() => document.getElementById("credit").hidden);
    const [shown, expected] = await page.evaluate(async () => {
      const [{ load }, kit] = [await import("/module/index.js"), await import("/test/kit.js")];
      const size = { resizeWidth: 160, resizeHeight: 108, resizeQuality: "high" };
      const cat = await createImageBitmap(
        await createImageBitmap(await (await fetch("/data/photos/cat.jpg")).blob()),
        size,
      );
      const engine = await load("stylenet3.onnx", { shapes: [[1, 3, 108, 160]], precision: "fp16" });
      return [kit.planes(kit.pixelsOf(document.getElementById("canvas"))), (await engine.run(cat))[0].data];
    });
    assertNear(shown, expected, 1 / 255);

    const wave = await painting(page);
    await page.selectOption("#mode", "night");
    await page.waitForFunction((old) => document.getElementById("canvas").toDataURL() !== old, wave);
    await waitForText(page, "#status", /\d+ ms/);
    await page.setViewportSize({ width: 380, height: 740 });
    await screenshot(page, "phone");

    const saved = await download(page, "#save");
    assert.equal(`data:image/png;base64,${saved.toString("base64")}`, await painting(page));
  },
);

const NO_WEBGL = "HTMLCanvasElement.prototype.getContext = () => null;";

pageTest("with no WebGL2, the page and the module say so", { url, before: NO_WEBGL }, async (page) => {
  await waitForText(page, "#message", "no WebGL2");
  assert.ok(await page.isDisabled("#camera"));
  await screenshot(page, "no-webgl");
  const code = await page.evaluate(async () => {
    const { load } = await import("/module/index.js");
    return load("stylenet3.onnx", { shapes: [[1, 3, 8, 8]] }).catch((error) => error.code);
  });
  assert.equal(code, "no_device");
});
