package org.texelnet

import java.io.File

// The enums here and in Source.kt are in the order of the C API's.

/** How tensors and weights are stored on the GPU, or how [Options.arithmetic] computes with them. */
public enum class Precision {
    /** Half the memory and traffic, but three digits, and nothing past 65504. */
    FP16,

    /** 32 bits, or fewer where that loses nothing. */
    FP32,
}

// Precision has no entry for it, since that would break a `when` that lists them all.
private const val AUTO_PRECISION = 2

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
    private var namedPrecision: Precision? = null

    /** Unless it is set, it is FP32, or FP16 with a [precisionChoice]. A model's float16 tensors then stay so. */
    public var precision: Precision
        get() = namedPrecision ?: if (precisionChoice == null) Precision.FP32 else Precision.FP16
        set(value) {
            namedPrecision = value
        }

    /**
     * The inputs of one or more typical frames, which ask for automatic precision in place of [precision]. Building
     * then runs a few frames, and keeps FP16 for all but the tensors and weights that need FP32.
     */
    public var autoPrecision: List<List<Tensor>>? = null

    /** Keeps in FP32 what [Engine.precisionChoice] once gave for this network, at any size and on any device. */
    public var precisionChoice: String? = null

    /** The precision in which convolutions multiply. Phones are faster in FP16, but it is less exact. */
    public var arithmetic: Precision = Precision.FP32

    public var limits: Limits = Limits.DEVICE

    /** The shape of each input that has open sizes, by name. */
    public val shapes: MutableMap<String, List<Int>> = mutableMapOf()

    /** Picks variants, as in `hints["conv.block"] = "2x4"`. A hint never changes what a network means. */
    public val hints: MutableMap<String, String> = mutableMapOf()

    /** Whether building times each layer's variants on the device. That blocks for seconds to minutes. */
    public var tune: Boolean = false

    /** A folder that keeps compiled programs and tuning results, such as `Context.codeCacheDir`. */
    public var cache: File? = null

    /** Whether a frame puts an adopted context's GL state back as it found it. */
    public var restoreState: Boolean = true

    /** How many frames may wait to be polled, from 1 to 64. */
    public var framesInFlight: Int = 2

    /** Whether the engine's constructor waits for the shader compiler. If not, ask [Engine.isReady] each frame. */
    public var waitForBuild: Boolean = true

    /** The backends to use, best first, such as `listOf("gl", "xnnpack")`. Empty means the default, usually "gl". */
    public var backends: List<String> = emptyList()

    /** How many threads a CPU backend may use. 0 leaves that to it. */
    public var threads: Int = 0

    /** Gets the fraction of the build that is done, from 0 to 1. An exception that it throws is printed and dropped. */
    public var progress: ProgressListener? = null

    private val states = mutableListOf<Triple<String, String, Tensor?>>()

    /**
     * Feeds an output to an input of the next frame, on the GPU. That input is then none of [Engine.inputs]. The first
     * frame gets [initial], which also gives the input's open sizes, or else zeros.
     */
    @JvmOverloads
    public fun state(output: String, input: String, initial: Tensor? = null) {
        states += Triple(output, input, initial)
    }

    internal fun writeTo(options: Long) {
        namedPrecision?.let { Native.optionsPrecision(options, it.ordinal) }
        if (autoPrecision != null) Native.optionsPrecision(options, AUTO_PRECISION)
        for (inputs in autoPrecision.orEmpty()) {
            Owned().use { Native.optionsSample(options, LongArray(inputs.size) { i -> inputs[i].toNative(it) }) }
        }
        precisionChoice?.let { Native.optionsPrecisionChoice(options, it) }
        Native.optionsArithmetic(options, arithmetic.ordinal)
        Native.optionsLimits(options, limits.ordinal)
        for ((input, shape) in shapes) Native.optionsShape(options, input, shape.toLongs())
        for ((output, input, initial) in states) {
            Owned().use { Native.optionsState(options, output, input, initial?.toNative(it) ?: 0) }
        }
        for ((key, value) in hints) Native.optionsHint(options, key, value)
        Native.optionsTune(options, tune.toFlag())
        cache?.let { Native.optionsCache(options, it.path) }
        Native.optionsRestoreState(options, restoreState.toFlag())
        Native.optionsFramesInFlight(options, framesInFlight)
        Native.optionsWaitForBuild(options, waitForBuild.toFlag())
        if (backends.isNotEmpty()) Native.optionsBackends(options, backends.joinToString(":"))
        if (threads != 0) Native.optionsThreads(options, threads)
    }
}
