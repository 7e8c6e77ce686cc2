package org.texelnet

import java.io.File
import kotlin.properties.ReadWriteProperty
import kotlin.reflect.KProperty

/** How tensors and weights are stored on the GPU, or how [Options.arithmetic] computes with them. */
public enum class Precision {
    /** Half the memory and traffic, but three digits, and nothing past 65504. */
    FP16,

    /** 32 bits, or fewer where that loses nothing. */
    FP32,
}

/** Which limits an engine keeps to. */
public enum class Limits {
    /** Those of the device. */
    DEVICE,

    /** Those of the weakest OpenGL ES 3.0 device, to try a network for reach. */
    ES30_MIN,
}

/** Follows a build: see [Options.progress]. */
public fun interface ProgressListener {
    public fun onProgress(fraction: Double)
}

/** How an [Engine] is built. The defaults suit most uses. */
public class Options {
    // Those that have been set, as the library names them. It has the defaults.
    private val named = mutableMapOf<String, String>()

    /** Unless it is set, it is FP32, or FP16 with a [precisionChoice]. A model's float16 tensors then stay so. */
    public var precision: Precision
        get() = enumOf(named["precision"] ?: if (precisionChoice == null) defaultOf("precision") else "fp16")
        set(value) {
            named["precision"] = wordFor(value)
        }

    /**
     * The inputs of one or more typical frames, which ask for automatic precision in place of [precision]. Building
     * then runs a few frames, and keeps FP16 for all but the tensors and weights that need FP32.
     */
    public var autoPrecision: List<List<Tensor>>? = null

    /** Keeps in FP32 what [Engine.precisionChoice] once gave for this network, at any size and on any device. */
    public var precisionChoice: String? = null

    /** The precision in which convolutions multiply. Phones are faster in FP16, but it is less exact. */
    public var arithmetic: Precision by Named("arithmetic") { enumOf(it) }

    public var limits: Limits by Named("limits") { enumOf(it) }

    /** The sizes that inputs start with, by name. Pictures are fitted to them, and other frames may have others. */
    public val shapes: MutableMap<String, List<Int>> = mutableMapOf()

    /** The largest shapes of inputs, by name. No frame within them waits for a build. */
    public val reserve: MutableMap<String, List<Int>> = mutableMapOf()

    /** Whether one plan serves many sizes. If not, each size gets its own, which is a little faster. */
    public var resizable: Boolean by Named("resizable", String::toBoolean)

    /** How many plans stay built, for sizes that one plan does not serve. */
    public var sizesKept: Int by Named("sizes_kept", String::toInt)

    /** Picks variants, as in `hints["conv.block"] = "2x4"`. A hint never changes what a network means. */
    public val hints: MutableMap<String, String> = mutableMapOf()

    /** Whether building times each layer's variants on the device. That blocks for seconds to minutes. */
    public var tune: Boolean by Named("tune", String::toBoolean)

    /** A folder that keeps compiled programs and tuning results, such as `Context.codeCacheDir`. */
    public var cache: File? = null

    /** Whether a frame puts an adopted context's GL state back as it found it. */
    public var restoreState: Boolean by Named("restore_state", String::toBoolean)

    /** How many frames may wait to be polled, from 1 to 64. */
    public var framesInFlight: Int by Named("frames_in_flight", String::toInt)

    /** Whether the engine's constructor waits for the shader compiler. If not, ask [Engine.isReady] each frame. */
    public var waitForBuild: Boolean by Named("wait_for_build", String::toBoolean)

    /** The backends to use, best first, such as `listOf("gl", "xnnpack")`. Empty means the default, usually "gl". */
    public var backends: List<String> = emptyList()

    /** How many threads a CPU backend may use. 0 leaves that to it. */
    public var threads: Int by Named("threads", String::toInt)

    /** Gets the fraction of the build that is done, from 0 to 1. An exception that it throws is printed and dropped. */
    public var progress: ProgressListener? = null

    private val states = mutableListOf<Triple<String, String, Tensor?>>()

    /**
     * Feeds an output to an input of the next frame, on the GPU. That input is then none of [Engine.inputs]. The first
     * frame gets [initial], or else zeros. A state that the network appends to starts empty.
     */
    @JvmOverloads
    public fun state(output: String, input: String, initial: Tensor? = null) {
        states += Triple(output, input, initial)
    }

    internal fun writeTo(options: Long) {
        for ((name, value) in named) Native.optionsSet(options, name, value)
        if (autoPrecision != null) Native.optionsSet(options, "precision", "auto")
        for (inputs in autoPrecision.orEmpty()) {
            Owned().use { Native.optionsSample(options, LongArray(inputs.size) { i -> inputs[i].toNative(it) }) }
        }
        precisionChoice?.let { Native.optionsPrecisionChoice(options, it) }
        for ((input, shape) in shapes) Native.optionsShape(options, input, shape.toLongs())
        for ((input, shape) in reserve) Native.optionsReserve(options, input, shape.toLongs())
        for ((output, input, initial) in states) {
            Owned().use { Native.optionsState(options, output, input, initial?.toNative(it) ?: 0) }
        }
        for ((key, value) in hints) Native.optionsHint(options, key, value)
        cache?.let { Native.optionsCache(options, it.path) }
        if (backends.isNotEmpty()) Native.optionsBackends(options, backends.joinToString(":"))
    }

    private inner class Named<T : Any>(val name: String, val read: (String) -> T) : ReadWriteProperty<Options, T> {
        override fun getValue(thisRef: Options, property: KProperty<*>): T = read(named[name] ?: defaultOf(name))

        override fun setValue(thisRef: Options, property: KProperty<*>, value: T) {
            named[name] = wordFor(value)
        }
    }
}

private fun defaultOf(name: String): String =
    Owned().use { Native.optionsGet(it.add(Native.optionsCreate(), Native::optionsDestroy), name) }

private fun wordFor(value: Any): String = if (value is Enum<*>) value.name.lowercase().replace('_', '-') else "$value"

private inline fun <reified T : Enum<T>> enumOf(word: String): T = enumValues<T>().first { wordFor(it) == word }
