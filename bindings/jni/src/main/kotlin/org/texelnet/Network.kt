package org.texelnet

import java.io.File
import java.io.InputStream
import java.nio.ByteBuffer

/** A description of a computation. It needs no GL context, and any thread may use it. */
public class Network private constructor(address: Long) : AutoCloseable {
    internal val handle = Handle("Network", address, Native::networkDestroy)

    /** The inputs. A size of -1 is open: give it in [Options.shapes]. */
    public val inputs: List<TensorInfo>
        get() = handle.borrow { network ->
            List(Native.networkInputCount(network)) { Native.networkInput(network, it) as TensorInfo }
        }

    /** The names of the outputs, in their order. Their shapes are known once an engine is built. */
    public val outputNames: List<String>
        get() = handle.borrow { network ->
            List(Native.networkOutputCount(network)) { Native.networkOutputName(network, it) }
        }

    /** For each input, the second name that a .tflite signature gives it, or an empty one. It answers to both. */
    public val inputAliases: List<String>
        get() = handle.borrow { network ->
            List(Native.networkInputCount(network)) { Native.networkInputAlias(network, it) }
        }

    /** The same for each output. */
    public val outputAliases: List<String>
        get() = handle.borrow { network ->
            List(Native.networkOutputCount(network)) { Native.networkOutputAlias(network, it) }
        }

    /**
     * This language model with its cache kept on the GPU, and only the last position's logits. With [topTokens], the
     * outputs "top_tokens" and "top_logits" have that many of the likeliest instead.
     */
    @JvmOverloads
    public fun decoder(topTokens: Int = 0): Network = handle.borrow { Network(Native.networkDecoder(it, topTokens)) }

    /** Frees the network. Its engines do not need it. */
    override fun close(): Unit = handle.close()

    public companion object {
        /** Reads an ONNX or .tflite model from a file. [signature] names one of a .tflite model's. */
        @JvmStatic
        @JvmOverloads
        public fun load(file: File, signature: String = ""): Network = Network(Native.networkLoad(file.path, signature))

        /** Reads an ONNX or .tflite model from the remaining bytes of a buffer, which is neither changed nor kept. */
        @JvmStatic
        @JvmOverloads
        public fun load(bytes: ByteBuffer, signature: String = ""): Network {
            val direct = if (bytes.isDirect) bytes.slice() else directBuffer(bytes.remaining()).put(bytes.duplicate())
            return Network(Native.networkLoadBytes(direct, signature))
        }

        /**
         * Reads an ONNX or .tflite model from streams, and closes each. [open] gets "" for the model, and then the name
         * of each file in which it keeps weights. [constants] turns inputs of an ONNX model into constants, by name.
         */
        @JvmStatic
        @JvmOverloads
        public fun read(
            signature: String = "",
            constants: Map<String, Tensor> = emptyMap(),
            open: (file: String) -> InputStream,
        ): Network = Network(readNetwork(signature, constants, open))

        /** Composes a network of layers and of other networks, which [describe] adds. */
        @JvmStatic
        public fun build(describe: NetworkBuilder.() -> Unit): Network {
            val address = Native.networkCreate()
            val builder = NetworkBuilder(address)
            val outcome = runCatching { builder.describe() }
            builder.finish()
            outcome.onFailure { Native.networkDestroy(address) }.getOrThrow()
            return Network(address)
        }

        /** Takes over a hand-coded network: the pointer that `texelnet::to_handle()` returned in your own C++. */
        @JvmStatic
        public fun adopt(handle: Long): Network {
            requireArgument(handle != 0L) { "the network's handle is null" }
            return Network(handle)
        }
    }
}
