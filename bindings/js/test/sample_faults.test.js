// The sample when answers come late or never, and on a small screen.

import assert from "node:assert/strict";
import { browserName } from "./browser.js";
import { NO_CAMERA, drop, painting, screenshot, startWith, url } from "./site.js";
import { assertNear, useBrowser, waitForText } from "./support.js";

const { pageTest } = useBrowser({ fakeCamera: true });

/** With no detector, this mode shows the picture as it is, and builds nothing. */
const PLAIN = startWith({ mode: "objects", size: "160" });

/** In the page: holds back each fetch, file or camera whose name is in `held`, until release() is given that name. */
function holdBack(names) {
  const releases = {};
  globalThis.held = new Set(names);
  globalThis.fetched = [];
  globalThis.release = (name) => releases[name]();
  const wrap = (owner, method, nameOf) => {
    const original = owner[method];
    owner[method] = async function (...args) {
      const name = nameOf(...args);
      if (!globalThis.held.has(name)) return original.apply(this, args);
      const { promise: released, resolve: release } = Promise.withResolvers();
      const answer = released.then(() => original.apply(this, args));
      releases[name] = () => {
        release();
        globalThis.held.delete(name);
        return answer.then((result) => void (globalThis.lateAnswer = result));
      };
      return answer;
    };
  };
  wrap(globalThis, "fetch", (url) => globalThis.fetched[globalThis.fetched.push(String(url)) - 1]);
  wrap(globalThis, "createImageBitmap", (file) => file.name);
  wrap(MediaDevices.prototype, "getUserMedia", () => "camera");
}
const holding = (...names) => `(${holdBack})(${JSON.stringify(names)});`;

/** Lets an answer through, and gives the page time to act on it. */
async function release(page, name) {
  await page.evaluate(async (name) => {
    await globalThis.release(name);
    for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame);
  }, name);
}

/** A PNG that is transparent but for a black left half. */
function shapes(page, width, height) {
  return page.evaluate(
    async ([width, height]) => {
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      canvas.getContext("2d").fillRect(0, 0, width / 2, height);
      const blob = await new Promise((resolve) => canvas.toBlob(resolve));
      return new Uint8Array(await blob.arrayBuffer());
    },
    [width, height],
  );
}

const opacity = (page) =>
  page.evaluate(() => Number(getComputedStyle(document.querySelector("canvas:not([hidden])")).opacity));

const waitForHeight = (page, height) =>
  page.waitForFunction((height) => document.querySelector("canvas:not([hidden])").height === height, height);

pageTest(
  "a late photo or camera does not replace a later one",
  { url, before: PLAIN + holding("camera", "slow.png") },
  async (page) => {
    await waitForHeight(page, 108);
    await drop(page, "slow.png", await shapes(page, 160, 120));
    await drop(page, "quick.png", await shapes(page, 160, 40));
    await waitForHeight(page, 40);
    const quick = await painting(page);

    await release(page, "slow.png");
    await release(page, "camera");
    await page.waitForFunction(() => globalThis.lateAnswer.getTracks()[0].readyState === "ended");
    assert.equal(await painting(page), quick);

    // A disabled button would lose the focus.
    await page.evaluate(() => {
      globalThis.held.add("camera");
      document.getElementById("camera").focus();
      document.getElementById("camera").click();
    });
    assert.ok(!(await page.isDisabled("#camera")));
    await waitForText(page, "#message", "Waiting for the camera");
    await release(page, "camera");
    await waitForText(page, "#camera", "Stop camera");
    assert.equal(await page.evaluate(() => document.activeElement.id), "camera");
  },
);

pageTest(
  "Save gives only the current result, a stalled style blocks no other, and a new shape needs no network",
  {
    url,
    before: startWith({ mode: "night", size: "160" }) + NO_CAMERA + holding("stylenet9.onnx", "slow.png"),
    expected: /404/,
  },
  async (page, server) => {
    await page.waitForFunction(() => globalThis.fetched.includes("stylenet9.onnx"));
    await drop(page, "strip.png", await shapes(page, 160, 16));
    await page.selectOption("#mode", "wave");
    await waitForText(page, "#status", /160×16 · \d+ ms/);
    assert.ok(!(await page.isDisabled("#save")));

    const [shown, overWhite] = await page.evaluate(async () => {
      const [{ load }, kit] = [await import("/module/index.js"), await import("/test/kit.js")];
      const halves = Float32Array.from({ length: 3 * 16 * 160 }, (_, i) => (i % 160 < 80 ? 0 : 1));
      const engine = await load("/data/styles/stylenet3.onnx", { shapes: [[1, 3, 16, 160]] });
      return [kit.planes(kit.pixelsOf(document.getElementById("canvas"))), (await engine.run(halves))[0].data];
    });
    assertNear(shown, overWhite, 1 / 255);

    const missing = ["/site/stylenet3.onnx", "/site/models/selfie_segmentation.tflite"];
    missing.forEach((path) => server.missing.add(path));
    try {
      await drop(page, "slow.png", await shapes(page, 160, 8));
      assert.ok(await page.isDisabled("#save"));
      assert.ok((await opacity(page)) < 0.5, "the old picture is dimmed");
      await release(page, "slow.png");
      await waitForText(page, "#status", /160×8 · \d+ ms/);
      assert.equal(await opacity(page), 1);

      await page.selectOption("#mode", "blur");
      await waitForText(page, "#message", /selfie_segmentation.tflite cannot be fetched.*leaves this model out/);
      assert.ok(await page.isDisabled("#save"));
      assert.ok(await page.isHidden("#canvas"));
    } finally {
      server.missing.clear();
    }
  },
);

pageTest(
  "a small screen keeps its picture and its width, and a link is answered",
  { url, before: PLAIN + NO_CAMERA },
  async (page) => {
    await page.setViewportSize({ width: 320, height: 568 });
    await waitForText(page, "#message", "No camera was found");
    await drop(page, `<b>${"long".repeat(50)}.bin`, Buffer.from("not a picture"));
    await waitForText(page, "#message", /^<b>longlong.* is not a picture/);
    await screenshot(page, "small-screen");
    await waitForText(page, "#message", "No camera was found");
    // WebDriver cannot make a window so low.
    for (const size of [undefined, ...(browserName === "chromium" ? [{ width: 568, height: 320 }] : [])]) {
      if (size) await page.setViewportSize(size);
      const { height, hidden, overflow } = await page.evaluate(() => ({
        height: document.getElementById("stage").clientHeight,
        hidden: document.getElementById("stage").getBoundingClientRect().bottom - innerHeight,
        overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
      }));
      assert.ok(height >= 240, `the picture is ${height} px high`);
      assert.ok(hidden <= 0 || browserName !== "chromium", `${hidden} px of it are below the fold`);
      assert.equal(overflow, 0);
    }

    await page.evaluate(() => {
      const dataTransfer = new DataTransfer();
      dataTransfer.setData("text/uri-list", location.href);
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    });
    await waitForText(page, "#message", "That was a link");
  },
);

pageTest(
  "a script or the first photo that cannot be loaded is reported",
  { before: holding("camera"), expected: /404/ },
  async (page, server) => {
    for (const [file, message] of [
      ["texelnet/engine.js", "scripts cannot be loaded"],
      ["palace.jpg", "palace.jpg cannot be fetched: the server answered 404"],
    ]) {
      server.missing.add(`/site/${file}`);
      try {
        await page.goto(server.url + url);
        await waitForText(page, "#message", message);
        assert.ok(await page.isHidden("#status"));
      } finally {
        server.missing.clear();
      }
    }
  },
);

pageTest(
  "a missing .wasm and a missing camera are both reported, and it can be tried again",
  { before: startWith({ size: "160" }) + NO_CAMERA, expected: /404|null/ },
  async (page, server) => {
    server.missing.add("/site/texelnet/texelnet.wasm");
    try {
      await page.goto(server.url + url);
      await waitForText(page, "#message", "texelnet.wasm cannot be fetched: the server answered 404");
      await waitForText(page, "#message", "No camera was found");
    } finally {
      server.missing.clear();
    }
    await page.click("#retry");
    await waitForText(page, "#status", /\d+ ms/);
    assert.doesNotMatch(await page.textContent("#message"), /wasm/);
  },
);

/** In the page: the first answer for a file stops half way, and the page's clock for that runs fast. */
function stallOnce(name) {
  const { fetch, setTimeout } = globalThis;
  const { promise: hurried, resolve } = Promise.withResolvers();
  globalThis.hurry = resolve;
  let stalled = false;
  globalThis.fetch = async (url, settings) => {
    if (url !== name || stalled) return fetch(url, settings);
    stalled = true;
    const start = (stream) => {
      settings.signal.onabort = () => stream.error(settings.signal.reason);
      globalThis.setTimeout = (work, delay) => {
        globalThis.setTimeout = setTimeout;
        void hurried.then(work);
        return setTimeout(work, 100 * delay);
      };
      stream.enqueue(new Uint8Array(2e5));
    };
    await new Promise((resolve) => (globalThis.begin = resolve));
    return new Response(new ReadableStream({ start }), { headers: { "Content-Length": 4e5 } });
  };
}

pageTest(
  "a download shows its progress, and starts again if it stalls",
  { url, before: `${PLAIN}${NO_CAMERA}(${stallOnce})("palace.jpg");` },
  async (page) => {
    await page.waitForFunction(() => "begin" in globalThis);
    await page.evaluate(() => globalThis.begin());
    await waitForText(page, "#download", "Downloading: 0.2 of 0.4 MB");
    await page.evaluate(() => globalThis.hurry());
    await waitForHeight(page, 108);
    assert.ok(await page.isHidden("#download"));
  },
);

const KEEP_TRACK = `{
  const { getUserMedia } = MediaDevices.prototype;
  MediaDevices.prototype.getUserMedia = async function (wishes) {
    const stream = await getUserMedia.call(this, wishes);
    [globalThis.track] = stream.getTracks();
    return stream;
  };
}`;

pageTest("a camera that is unplugged leaves its last frame", { url, before: PLAIN + KEEP_TRACK }, async (page) => {
  await waitForText(page, "#camera", "Stop camera");
  await page.evaluate(async () => {
    await new Promise((resolve) => setTimeout(resolve, 600));
    globalThis.track.stop();
    await new Promise((resolve) => setTimeout(resolve, 300));
    globalThis.track.dispatchEvent(new Event("ended"));
  });
  await waitForText(page, "#message", "The camera was disconnected");
  await page.waitForFunction(() => !document.getElementById("stage").matches(".stale"));
  assert.ok(await page.isHidden("#credit"), "the page's own photo has not taken its place");
  const shades = await page.evaluate(async () => {
    const { pixelsOf } = await import("/test/kit.js");
    return new Set(pixelsOf(document.getElementById("marked"))).size;
  });
  assert.ok(shades > 3);
});
