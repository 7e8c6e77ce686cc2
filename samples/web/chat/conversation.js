// One chat with a model. Its cache stays on the GPU from turn to turn.

/** @import * as Transformers from "@huggingface/transformers" */

/** A frame's logits grow with its tokens, so a longer chat would take more memory than a phone has. */
const MOST_TOKENS = 1024;

export class Conversation {
  #library;
  #model;
  #tokenizer;
  #interruption;
  /** @type {{role: string, content: string}[]} */
  #turns = [];
  /** @type {{tokens: bigint[], values: Transformers.DynamicCache} | undefined} */
  #cache;

  /**
   * @param {typeof Transformers} library
   * @param {Transformers.PreTrainedModel} model
   * @param {Transformers.PreTrainedTokenizer} tokenizer
   */
  constructor(library, model, tokenizer) {
    this.#library = library;
    this.#model = model;
    this.#tokenizer = tokenizer;
    this.#interruption = new library.InterruptableStoppingCriteria();
  }

  /**
   * @param {string} question
   * @param {(text: string) => void} show Gets each new piece of the answer.
   * @returns {Promise<{tokensPerSecond: number, ending: "finished" | "stopped" | "too long"}>}
   */
  async answer(question, show) {
    const turns = [...this.#turns, { role: "user", content: question }];
    const inputs = /** @type {{input_ids: Transformers.Tensor}} */ (
      this.#tokenizer.apply_chat_template(turns, { add_generation_prompt: true, return_dict: true })
    );
    const room = MOST_TOKENS - inputs.input_ids.size;
    if (room <= 0) return { tokensPerSecond: 0, ending: "too long" };

    let content = "";
    /** @type {number[]} */
    const times = [];
    const streamer = new this.#library.TextStreamer(this.#tokenizer, {
      skip_prompt: true,
      skip_special_tokens: true,
      token_callback_function: () => void times.push(performance.now()),
      callback_function(text) {
        content += text;
        show(text);
      },
    });
    this.#interruption.reset();
    const { sequences, past_key_values } = /** @type {any} */ (
      await this.#model.generate({
        ...inputs,
        past_key_values: await this.#cacheFor(inputs.input_ids.data),
        max_new_tokens: room,
        do_sample: false,
        return_dict_in_generate: true,
        stopping_criteria: [this.#interruption],
        streamer,
      })
    );
    this.#cache = { tokens: [...sequences.data.slice(0, -1)], values: past_key_values };
    this.#turns = [...turns, { role: "assistant", content }];

    // The first two tokens wait for the prompt and for a build.
    const tokensPerSecond = times.length > 2 ? (1000 * (times.length - 2)) / (times[times.length - 1] - times[1]) : 0;
    const ending = this.#interruption.interrupted ? "stopped" : times.length < room ? "finished" : "too long";
    return { tokensPerSecond, ending };
  }

  stop() {
    this.#interruption.interrupt();
  }

  forget() {
    this.#turns = [];
  }

  /**
   * The last answer's text may be split into other tokens than the model gave, and its cache is then of no use.
   * @param {ArrayLike<unknown>} prompt
   */
  async #cacheFor(prompt) {
    if (this.#cache?.tokens.every((token, i) => token === prompt[i] && i + 1 < prompt.length))
      return this.#cache.values;
    await this.#cache?.values.dispose();
    return null;
  }
}
