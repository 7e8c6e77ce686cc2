import { check, isObject } from "./errors.js";
import { OUT, call, get, read, wasm, withArena } from "./native.js";
import { describe, makeTensor, numberOfType, packShape, withAliases } from "./tensors.js";

/** @import * as api from "./types.js" */

/** The C API's number for an optional input that is left out. */
const NO_VALUE = -1;

/** @implements {api.Network} */
export class Network {
  #handle;
  #weights;
  #isPrivate;
  #disposed = false;
  /** How many engines may need the handle, to build again after a lost context. */
  #engines = 0;
  /** @type {WeakMap<object, number>} */
  #numbersOfValues = new WeakMap();

  /**
   * @param {import("./models.js").Read} read It is taken over.
   * @param {boolean} isPrivate Whether it is only for one engine, and the caller never sees it.
   */
  constructor({ handle, weights }, isPrivate = false) {
    this.#handle = handle;
    this.#weights = [...weights];
    this.#isPrivate = isPrivate;
    if (!isPrivate) this.#addHolders(1, 0);
  }

  /** @param {Network} network */
  static weightsOf(network) {
    return network.#weights;
  }

  /**
   * Keeps the handle alive, and the network as it is, until release().
   * @param {Network} network
   */
  static retain(network) {
    const handle = network.#readable();
    network.#engines++;
    network.#addHolders(0, 1);
    return {
      handle,
      weights: network.#weights,
      release() {
        network.#engines--;
        network.#addHolders(0, -1);
        network.#freeIfUnused();
      },
    };
  }

  get inputs() {
    const infos = describe(this.#readable(), "texelnet_network_input_count", "texelnet_network_input");
    return withAliases(infos, Network.aliasesOf(this).inputs);
  }

  /**
   * What a .tflite signature calls each input and output, by its own name.
   * @param {Network} network
   */
  static aliasesOf(network) {
    const handle = network.#readable();
    /** @type {(name: string, index: number, ...rest: number[]) => string} */
    const text = (name, index, ...rest) => wasm.UTF8ToString(call(name, handle, index, OUT, ...rest)[0]);
    /** @type {(count: string, entry: (index: number) => [string, string]) => Map<string, string>} */
    const each = (count, entry) => new Map(Array.from({ length: get(count, handle) }, (_, index) => entry(index)));
    return {
      inputs: each("texelnet_network_input_count", (i) => [
        text("texelnet_network_input", i, 0, 0, 0),
        text("texelnet_network_input_alias", i),
      ]),
      outputs: each("texelnet_network_output_count", (i) => [
        text("texelnet_network_output_name", i),
        text("texelnet_network_output_alias", i),
      ]),
    };
  }

  /** @type {api.Network["input"]} */
  input(name, shape, type = "float32") {
    check(typeof name === "string", "an input's name must be a string");
    const args = [name, numberOfType(type), packShape(`"${name}"`, shape), shape.length];
    return this.#toValue(call("texelnet_network_add_input", this.#editable(), ...args, OUT)[0]);
  }

  /** @type {api.Network["constant"]} */
  constant(elements, shape) {
    check(ArrayBuffer.isView(elements), "a constant's elements must be in a typed array, such as a Float32Array");
    return withArena((arena) => {
      const tensor = arena.own(makeTensor(elements, { shape: shape ?? [elements.length] }), "texelnet_tensor_destroy");
      return this.#toValue(call("texelnet_network_add_constant", this.#editable(), tensor, OUT)[0]);
    });
  }

  /** @type {api.Network["layer"]} */
  layer(operator, inputs, attributes) {
    return this.layerOutputs(operator, inputs, attributes ?? {}, 1)[0];
  }

  /** @type {api.Network["layerOutputs"]} */
  layerOutputs(operator, inputs, attributes, count) {
    check(typeof operator === "string", "a layer's operator must be a name, such as Relu");
    check(isObject(attributes), `the attributes of ${operator} must be an object`);
    check(Number.isInteger(count) && count > 0, `${operator} needs the number of its outputs`);
    const json = JSON.stringify(attributes);
    return this.#add("texelnet_network_add_layer", [operator, json], this.#numbersOf(operator, inputs), count);
  }

  /** @type {api.Network["apply"]} */
  apply(network, inputs) {
    check(network instanceof Network, "apply() takes a network from loadNetwork() or createNetwork()");
    const inner = network.#readable();
    const count = get("texelnet_network_output_count", inner);
    const outputs = this.#add("texelnet_network_add_network", [inner], this.#numbersOf("a network", inputs), count);
    for (const weights of network.#weights.filter((each) => !this.#weights.includes(each))) {
      this.#weights.push(weights);
      weights.addHolders(1, 0);
    }
    return outputs;
  }

  /** @type {api.Network["output"]} */
  output(name, value) {
    check(typeof name === "string", "an output's name must be a string");
    call("texelnet_network_add_output", this.#editable(), name, this.#numberOfValue(`output "${name}"`, value));
  }

  /** @type {api.Network["decoder"]} */
  decoder(topTokens = 0) {
    check(Number.isInteger(topTokens), "topTokens must be a whole number");
    const [handle] = call("texelnet_network_decoder", this.#readable(), topTokens, OUT);
    return new Network({ handle, weights: this.#weights });
  }

  dispose() {
    if (this.#disposed) return;
    this.#disposed = true;
    if (!this.#isPrivate) this.#addHolders(-1, 0);
    this.#freeIfUnused();
  }

  /** @type {import("./weights.js").Weights["addHolders"]} */
  #addHolders(networks, engines) {
    for (const weights of this.#weights) weights.addHolders(networks, engines);
  }

  #freeIfUnused() {
    if (this.#disposed && this.#engines === 0) get("texelnet_network_destroy", this.#handle);
  }

  #readable() {
    check(!this.#disposed, "the network was disposed of");
    return this.#handle;
  }

  #editable() {
    const handle = this.#readable();
    check(this.#engines === 0, "a network cannot change while it has an engine");
    return handle;
  }

  /**
   * @param {string} name A C function that reads values and makes more.
   * @param {(string | number)[]} what Its arguments before the values.
   * @param {Int32Array} inputs
   * @param {number} count
   */
  #add(name, what, inputs, count) {
    return withArena((arena) => {
      const outputs = arena.allocate(4 * count);
      call(name, this.#editable(), ...what, inputs, inputs.length, outputs, count);
      return Array.from(new Int32Array(read(outputs, 4 * count)), (number) => this.#toValue(number));
    });
  }

  /** @param {number} number */
  #toValue(number) {
    const value = /** @type {api.Value} */ (Object.freeze({}));
    this.#numbersOfValues.set(value, number);
    return value;
  }

  /**
   * @param {string} what
   * @param {api.Value} value
   */
  #numberOfValue(what, value) {
    const number = this.#numbersOfValues.get(value);
    check(number !== undefined, `${what} is not a value of this network`);
    return number;
  }

  /**
   * @param {string} reader
   * @param {readonly api.Operand[]} operands
   */
  #numbersOf(reader, operands) {
    check(Array.isArray(operands), `the inputs of ${reader} must be a list`);
    return Int32Array.from(operands, (operand, i) =>
      operand === null ? NO_VALUE : this.#numberOfValue(`input ${i} of ${reader}`, this.#valueOf(operand)),
    );
  }

  /** @param {NonNullable<api.Operand>} operand */
  #valueOf(operand) {
    if (typeof operand === "number") return this.constant(Float32Array.of(operand), []);
    return ArrayBuffer.isView(operand) ? this.constant(operand) : operand;
  }
}
