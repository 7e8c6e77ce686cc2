import assert from "node:assert/strict";
import { HAND_CODED, assertNear, useBrowser } from "./support.js";

const { moduleTest } = useBrowser();

moduleTest("a page's state neither changes the results nor is changed", HAND_CODED, async (page) => {
  const { changed, error, results, expected } = await page.evaluate(async () => {
    const gl = kit.canvas(6, 4).getContext("webgl2", { preserveDrawingBuffer: true });
    const units = [0, 1, 2, 5];
    for (const unit of units) {
      gl.activeTexture(gl.TEXTURE0 + unit);
      for (const target of [gl.TEXTURE_2D, gl.TEXTURE_2D_ARRAY]) gl.bindTexture(target, gl.createTexture());
      gl.bindSampler(unit, gl.createSampler());
    }
    gl.bindBufferBase(gl.UNIFORM_BUFFER, 0, gl.createBuffer());
    for (const target of [gl.PIXEL_PACK_BUFFER, gl.PIXEL_UNPACK_BUFFER, gl.UNIFORM_BUFFER, gl.ARRAY_BUFFER]) {
      gl.bindBuffer(target, gl.createBuffer());
    }
    for (const target of [gl.READ_FRAMEBUFFER, gl.DRAW_FRAMEBUFFER]) gl.bindFramebuffer(target, gl.createFramebuffer());
    gl.bindVertexArray(gl.createVertexArray());
    const program = gl.createProgram();
    for (const stage of [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER]) {
      const shader = gl.createShader(stage);
      gl.shaderSource(shader, "void main() {}");
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    // As another Emscripten program in the page would name it.
    program.name = 3;
    for (const cap of [gl.BLEND, gl.SCISSOR_TEST, gl.CULL_FACE, gl.DEPTH_TEST, gl.RASTERIZER_DISCARD]) gl.enable(cap);
    for (const name of [gl.UNPACK_FLIP_Y_WEBGL, gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, gl.UNPACK_SKIP_PIXELS])
      gl.pixelStorei(name, 1);
    for (const name of [gl.UNPACK_ROW_LENGTH, gl.PACK_ROW_LENGTH, gl.PACK_ALIGNMENT]) gl.pixelStorei(name, 8);
    gl.scissor(0, 0, 1, 1);
    gl.viewport(1, 1, 2, 2);
    gl.colorMask(false, true, false, true);
    gl.blendFunc(gl.ZERO, gl.SRC_COLOR);
    gl.blendEquation(gl.FUNC_SUBTRACT);

    const names = [
      ...Object.keys(WebGL2RenderingContext).filter((name) =>
        /^(?!VERTEX_ATTRIB|UNIFORM_BLOCK).*(_BINDING|_TEST|WRITEMASK)$|^((UN)?PACK|BLEND)_/.test(name),
      ),
      ..."BLEND CURRENT_PROGRAM VIEWPORT SCISSOR_BOX CULL_FACE DITHER ACTIVE_TEXTURE RASTERIZER_DISCARD".split(" "),
    ];
    function state() {
      const all = new Map(names.map((name) => [name, gl.getParameter(gl[name])]));
      all.set("uniform block", gl.getIndexedParameter(gl.UNIFORM_BUFFER_BINDING, 0));
      for (const unit of units) {
        gl.activeTexture(gl.TEXTURE0 + unit);
        for (const name of ["TEXTURE_BINDING_2D", "TEXTURE_BINDING_2D_ARRAY", "SAMPLER_BINDING"]) {
          all.set(`${name} ${unit}`, gl.getParameter(gl[name]));
        }
      }
      gl.activeTexture(all.get("ACTIVE_TEXTURE"));
      return all;
    }
    const before = state();
    const changed = [];
    const compare = (step) => {
      for (const [name, value] of state()) {
        const same = value?.length ? String(value) === String(before.get(name)) : value === before.get(name);
        if (!same) changed.push(`${name} after ${step}`);
      }
    };

    const image = kit.pattern(6, 4);
    const engine = await kit.copier(6, 4, { context: gl });
    compare("load");
    const results = [(await engine.run(image))[0].data, (await engine.run(kit.planes(image.data)))[0].data];
    compare("run");
    await engine.draw(image, gl.canvas);
    compare("draw");
    results.push(kit.planes(kit.pixelsOf(gl.canvas)));
    engine.dispose();
    compare("dispose");
    return { changed, error: gl.getError(), results, expected: kit.planes(image.data) };
  });
  assert.deepEqual(changed, []);
  assert.equal(error, 0);
  for (const result of results) assertNear(result, expected, 0.5 / 255);
});

moduleTest("a page's textures and framebuffers are read and drawn", HAND_CODED, async (page) => {
  const { source, pictures } = await page.evaluate(async () => {
    const gl = kit.canvas(1, 1).getContext("webgl2");
    function surface(pixels = null) {
      const [texture, framebuffer] = [gl.createTexture(), gl.createFramebuffer()];
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 6, 4, 0, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
      gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
      return { framebuffer, picture: { texture, width: 6, height: 4 } };
    }
    function read({ framebuffer }) {
      const bytes = new Uint8Array(96);
      gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
      gl.readPixels(0, 0, 6, 4, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
      return bytes;
    }
    const source = kit.pattern(6, 4).data;
    const [input, a, b, c, d] = [surface(source), surface(), surface(), surface(), surface()];
    const engine = await kit.copier(6, 4, { context: gl });
    await engine.draw(input.picture, a.picture);
    await engine.draw(input.picture, b.picture);
    await engine.draw(input.picture, { framebuffer: c.framebuffer, viewport: [0, 0, 6, 4], flip: true });
    // The page need not wait: its next call sees the frame.
    const drawn = engine.draw({ ...input.picture, flip: true }, { framebuffer: d.framebuffer, viewport: [0, 0, 6, 4] });
    const pictures = [d, a, b, c].map(read);
    await drawn;
    return { source, pictures };
  });
  for (const picture of pictures) assertNear(picture, source, 0);
});

for (const owner of ["page's", "hidden"]) {
  moduleTest(`an engine recovers from the loss of the ${owner} context`, HAND_CODED, async (page) => {
    const result = await page.evaluate(async (isPages) => {
      const users = kit.spy("createProgram");
      const context = isPages ? kit.canvas(1, 1).getContext("webgl2") : undefined;
      const engine = await texelnet.load(new Uint8Array(), { network: "blur", context, shapes: [[1, 3, 8, 8]] });
      const image = kit.pattern(8, 8);
      const [before] = await engine.run(image);

      const cutOff = Array.from({ length: 5 }, () => kit.outcome(() => engine.run(image)));
      const restore = await kit.lose(users[0]);
      const outcomes = await Promise.all(cutOff);
      if (isPages) {
        outcomes.push(await kit.outcome(() => engine.run(image)));
        await restore();
      }
      const after = [await engine.run(image)];

      // Now it is lost, and comes back, between two frames.
      await (
        await kit.lose(users.at(-1))
      )();
      after.push(await engine.run(image));
      engine.dispose();
      return { before, after, outcomes, error: users.at(-1).getError() };
    }, owner === "page's");
    assert.deepEqual(new Set(result.outcomes), new Set(["context_lost: the WebGL2 context was lost"]));
    for (const [output] of result.after) assert.deepEqual(output, result.before);
    assert.equal(result.error, 0);
  });
}
