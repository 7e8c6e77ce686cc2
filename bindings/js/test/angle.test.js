// The plans of phones, through the two backends of ANGLE that Chrome has on Android. Each case of the conformance suite
// takes one plan and one precision on a backend, or with TEXELNET_EVERY_PLAN all four.

import assert from "node:assert/strict";
import { describe } from "node:test";
import { browserName } from "./browser.js";
import { assertNear, useBrowser } from "./support.js";

// With no "ANGLE" in them, so that the engine has to see that by itself.
const PHONES = ["Mali-G78", "Adreno (TM) 640"];
const FORMS = PHONES.flatMap((renderer) => [false, true].map((inFp16) => ({ renderer, inFp16 })));
const BACKENDS = { gl: /^ANGLE.*llvmpipe.*OpenGL ES/, vulkan: /^ANGLE.*Vulkan/ };

async function startSuite() {
  document.body.append(document.createElement("canvas"));
  globalThis.suite = await (await import("/built/conformance.js")).default();
  return globalThis.suite.ccall("case_count", "number");
}

function checkCase([index, { renderer, inFp16 }]) {
  return globalThis.suite.ccall("check_case", "string", ["number", "string", "boolean"], [index, renderer, inFp16]);
}

/** A pool whose result takes several pages of one texture, which a wrong invalidation clears. */
async function poolOnPages(renderer) {
  const network = await texelnet.createNetwork();
  const x = network.input("x", [1, 40, 12, 12]);
  network.output("y", network.layer("MaxPool", [x], { kernel_shape: [3, 3], pads: [1, 1, 1, 1] }));
  const engine = await texelnet.load(network, {
    hints: { "device.renderer": renderer, "device.max_texture_size": 16 },
  });
  return (await engine.run(new Float32Array(40 * 144).fill(2)))[0].data;
}

for (const [shift, [angle, name]] of Object.entries(BACKENDS).entries()) {
  describe(`ANGLE's ${angle} backend`, { skip: browserName !== "chromium" }, () => {
    const { moduleTest, pageTest } = useBrowser({ angle });

    moduleTest("is the one in use, and keeps each page of a tensor", {}, async (page) => {
      const renderer = await page.evaluate(() => {
        const gl = kit.canvas(1, 1).getContext("webgl2");
        return gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL);
      });
      assert.match(renderer, name);
      for (const phone of PHONES) assertNear(await page.evaluate(poolOnPages, phone), Array(40 * 144).fill(2), 0);
    });

    pageTest("passes the conformance suite under the plans of Mali and Adreno", {}, async (page) => {
      const count = await page.evaluate(startSuite);
      assert.ok(count > 100);
      const faults = [];
      for (let index = 0; index < count; index++) {
        const forms = process.env.TEXELNET_EVERY_PLAN ? FORMS : [FORMS[(index + 3 * shift) % FORMS.length]];
        for (const form of forms) faults.push(await page.evaluate(checkCase, [index, form]));
      }
      assert.deepEqual(faults.filter(Boolean), []);
    });
  });
}
