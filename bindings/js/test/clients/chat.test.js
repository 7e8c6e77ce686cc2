// The chat page, at a phone's size. TEXELNET_CHAT_MODEL is a folder with SmolLM2 in the layout of transformers.js.

import assert from "node:assert/strict";
import path from "node:path";
import { after, before, test } from "node:test";
import { launch, open, serve } from "../browser.js";
import { webBuild } from "../folders.js";
import { waitForText } from "../support.js";

const model = process.env.TEXELNET_CHAT_MODEL;
let server, browser, page;
const downloads = [];

before(async () => {
  server = await serve({ site: path.join(webBuild, "site"), model }, 40e6);
  browser = await launch();
  ({ page } = await open(browser, `${server.url}site/chat/`));
  page.setDefaultTimeout(300_000);
  page.on("request", (request) => request.method() === "GET" && downloads.push(request.url()));
  await page.setViewportSize({ width: 320, height: 568 });
});
after(async () => {
  await browser?.close();
  server?.close();
});

async function look(name) {
  const overflows = () => document.documentElement.scrollWidth > innerWidth || document.body.scrollHeight > innerHeight;
  assert.equal(await page.evaluate(overflows), false, `the page overflows at "${name}"`);
  const folder = process.env.TEXELNET_SCREENSHOTS;
  if (folder) await page.screenshot({ path: path.join(folder, `chat-${name}.png`) });
}

async function lookUp(place) {
  await page.fill("#place", place);
  await page.click("#look");
}

async function send(question) {
  await page.fill("#question", question);
  await page.press("#question", "Enter");
}

async function answerTo(question) {
  await send(question);
  await page.waitForSelector("#send");
  return page.textContent(".assistant:last-child");
}

test("it says why a model cannot be had", async () => {
  await page.click("#look");
  await waitForText(page, "#message", "SmolLM2-135M-Instruct on Hugging Face cannot be reached");
  await lookUp("/site");
  await waitForText(page, "#message", "There is no config.json");
  await look("error");
});

test("it says what it will download first, shows the progress, and can cancel", async () => {
  await lookUp("/model");
  await waitForText(page, "#summary", /will download 18\d MB from http/);
  assert.match(await page.textContent("#files"), /onnx\/model_q4.onnx, 181 MB/);
  assert.deepEqual(
    downloads.filter((url) => url.includes("/model/")),
    [],
  );
  await look("offer");
  await page.click("#load");
  await waitForText(page, "#state", /\d MB of 18\d MB/);
  await look("progress");
  await page.click("#cancel");
  assert.equal(await page.isVisible("#offer"), false);
});

test("it answers with the model that it offers first, from a stand-in for Hugging Face", async () => {
  // Like the real one, it sends each request on to another host.
  const hub = "https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main/";
  const cors = { "Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "*" };
  for (const [name, value] of Object.entries(cors)) server.headers.set(name, value);
  await page.context().route(`${hub}**`, (route) => {
    const Location = route.request().url().replace(hub, `${server.url}model/`);
    return route.fulfill({ status: 302, headers: { ...cors, Location } });
  });
  await page.reload();
  await page.click("#look");
  await waitForText(page, "#summary", /will download 18\d MB from HuggingFaceTB\/\S+ on Hugging Face/);
  await page.click("#load");
  await page.waitForSelector("#question, #message >> visible=true");
  assert.equal(await page.isVisible("#message"), false, await page.textContent("#message"));
  assert.match(await answerTo("What is the capital of France?"), /Paris/);
  await page.reload();
});

test("it answers from a folder on this device, and remembers the chat", async () => {
  await page.setInputFiles("#folder", model);
  await waitForText(page, "#summary", /will read 18\d MB from the folder/);
  await page.click("#load");
  await page.waitForSelector("#question");
  assert.match(await answerTo("What is the capital of France?"), /Paris/);
  assert.match(await answerTo("And of Italy?"), /Rome/);
  await look("answers");
});

test("an answer streams as text, leaves the page free, and can be stopped", async () => {
  await page.click("#forget");
  await page.evaluate(() => {
    globalThis.longTasks = [];
    new PerformanceObserver((list) => globalThis.longTasks.push(...list.getEntries())).observe({ type: "longtask" });
  });
  await send("Continue this HTML list with fifty more items: <ul><li>Apple</li><li>Pear</li>");
  await waitForText(page, ".assistant", /<\w+>/);
  await look("streaming");
  await page.click("#stop");
  await waitForText(page, "#state", "Stopped");
  assert.equal(await page.locator("#turns p *").count(), 0);
  assert.equal(await page.evaluate(() => globalThis.longTasks.filter(({ duration }) => duration > 1000).length), 0);
  await page.click("#forget");
  assert.match(await answerTo("What is the capital of France?"), /Paris/);
});
