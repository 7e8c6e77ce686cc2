package org.texelnet

/**
 * A network made ready for one context. Its frames may have any sizes that the network leaves open.
 *
 * Building compiles, allocates and uploads; a frame only replays draws. The network may be closed afterwards, and so
 * may the context unless you will need [GlContext.abandon]. The context says which threads may call the engine, and
 * their calls take turns. With no context, a headless one is made if it is needed.
 */
public class Engine @JvmOverloads constructor(
    network: Network,
    context: GlContext? = null,
    options: Options = Options(),
) : AutoCloseable {
    /** Sets the options in a block: `Engine(network, context) { precision = Precision.FP32 }`. */
    public constructor(network: Network, context: GlContext? = null, configure: Options.() -> Unit) :
        this(network, context, Options().apply(configure))

    private val owned = Owned()
    internal val handle: Handle

    /**
     * The inputs, at the sizes of the latest frame. Before the first, an open size is -1. Those that are an
     * [Options.state] are left out.
     */
    public val inputs: List<TensorInfo>
        get() = call { engine -> List(inputNames.size) { Native.engineInput(engine, it) as TensorInfo } }

    /**
     * The outputs, likewise. Where a length depends on the values, as after NonMaxSuppression, this is its upper bound
     * or -1, and each frame's tensor has the true one, which may be 0.
     */
    public val outputs: List<TensorInfo>
        get() = call { engine -> List(outputNames.size) { Native.engineOutput(engine, it) as TensorInfo } }

    private val inputNames: List<String>
    private val outputNames = network.outputNames
    private val inputAliases = Aliases(network.inputs.map { it.name }, network.inputAliases)
    private val outputAliases = Aliases(network.outputNames, network.outputAliases)

    // Each submit writes its sources and targets into these, so that it makes no native object.
    private val nativeSources: LongArray
    private val nativeTargets: LongArray

    init {
        try {
            val engine = owned.add(build(network, context, options), Native::engineDestroy)
            inputNames = List(Native.engineInputCount(engine)) { (Native.engineInput(engine, it) as TensorInfo).name }
            nativeSources = LongArray(inputNames.size) { owned.add(Native.sourceCreate(), Native::sourceDestroy) }
            nativeTargets = LongArray(outputNames.size) { owned.add(Native.targetCreate(), Native::targetDestroy) }
            handle = Handle("Engine", engine) { owned.close() }
        } catch (error: Throwable) {
            owned.close()
            throw error
        }
    }

    /**
     * Whether the engine is built, and no frame rests at a stop: see [Options.waitForBuild]. It does not wait, and
     * throws if the build failed.
     */
    public fun isReady(): Boolean = call(Native::engineReady)

    /** Runs one frame and waits for it. Inputs of another element type are converted. */
    public fun run(vararg inputs: Tensor): List<Tensor> =
        call { takeTensors(withInputs(it, inputs, Native::engineRun)).requireNoNulls() }

    /** The same with the inputs and the outputs by name. */
    public fun run(inputs: Map<String, Tensor>): Map<String, Tensor> {
        val given = inputs.mapKeys { inputAliases.ownName(it.key) }
        requireArgument(given.keys == inputNames.toSet() && given.size == inputs.size) {
            "got tensors for ${inputs.keys}, but the inputs are $inputNames"
        }
        val results = run(*inputNames.map(given::getValue).toTypedArray())
        return outputAliases.findIn(outputNames.zip(results).toMap())
    }

    /** Makes the next frame start from the initial [Options.state] again. */
    public fun resetState(): Unit = call(Native::engineResetState)

    /** What the next frame would get for the state called [input]. It waits for the frames before. */
    public fun readState(input: String): Tensor =
        call { takeTensors(longArrayOf(Native.engineReadState(it, input))).requireNoNulls().single() }

    /** An output of the latest frame, which may have had no target. It waits for that frame. */
    public fun readOutput(output: String): Tensor =
        call { takeTensors(longArrayOf(Native.engineReadOutput(it, output))).requireNoNulls().single() }

    /** Gives the next frame this value for that state. */
    public fun writeState(input: String, value: Tensor): Unit =
        call { engine -> Owned().use { Native.engineWriteState(engine, input, value.toNative(it)) } }

    /** Cuts every state that the network appends to back to [length], as to take back a decoder's last tokens. */
    public fun truncateState(length: Int): Unit = call { Native.engineTruncateState(it, length) }

    /**
     * Starts a frame, and does not wait. Returns false, and does nothing, if the engine is not ready or too many frames
     * wait to be polled. A frame with no tensor among its targets is never polled: later GL calls see its results.
     * With no targets, every output is a tensor. Outputs that feed a state need no target.
     */
    public fun submit(sources: List<Source>, targets: List<Target>): Boolean = call { engine ->
        val held = sources.toList()
        requireArgument(held.size == inputNames.size) { "got ${held.size} sources for the inputs $inputs" }
        val wanted = targets.toList()
        requireArgument(wanted.size <= outputNames.size) { "got ${wanted.size} targets for the outputs $outputs" }
        held.forEachIndexed { i, source -> source.writeTo(nativeSources[i]) }
        wanted.forEachIndexed { i, target -> target.writeTo(nativeTargets[i]) }
        Native.engineSubmit(engine, nativeSources, nativeTargets.copyOf(wanted.size), held)
    }

    /** The same for a network with one input. */
    public fun submit(source: Source, vararg targets: Target): Boolean = submit(listOf(source), targets.asList())

    /** The outputs of the oldest frame, or null if it has not finished. Those that went elsewhere are null. */
    public fun poll(): List<Tensor?>? = call { takeTensors(Native.enginePoll(it)).ifEmpty { null } }

    /** Like [poll], but waits for the oldest frame. Throws if there is none. */
    public fun take(): List<Tensor?> = call { takeTensors(Native.engineWait(it)) }

    /**
     * Runs one frame here and on the CPU, which is slow. Returns a message that names the first layer that overflows
     * FP16 or departs from the CPU, or null if all agree.
     */
    public fun verify(vararg inputs: Tensor): String? =
        call { withInputs(it, inputs, Native::engineVerify).ifEmpty { null } }

    /** Times each pass alone on these inputs, which takes a few frames. It returns JSON, as [report] does. */
    public fun profile(vararg inputs: Tensor): String = call { withInputs(it, inputs, Native::engineProfile) }

    /** The plan and its counts, as JSON. */
    public fun report(): String = call(Native::engineReport)

    /** What [Options.autoPrecision] keeps in FP32, as JSON that an app can ship: see [Options.precisionChoice]. */
    public fun precisionChoice(): String = call(Native::enginePrecisionChoice)

    /** Frees the engine. Do it where its context is current, or after [GlContext.abandon]. */
    override fun close(): Unit = handle.close()

    private fun <T> call(action: (engine: Long) -> T): T = synchronized(owned) { handle.borrow(action) }

    private fun <T> withInputs(engine: Long, inputs: Array<out Tensor>, action: (Long, LongArray) -> T): T =
        Owned().use { action(engine, LongArray(inputs.size) { i -> inputs[i].toNative(it) }) }

    private fun build(network: Network, context: GlContext?, options: Options): Long = Owned().use { temporary ->
        val nativeOptions = temporary.add(Native.optionsCreate(), Native::optionsDestroy)
        options.writeTo(nativeOptions)
        options.progress?.let { progress ->
            // It lives as long as the engine, since a build that does not wait goes on in later calls.
            val callback = owned.add(Native.callbackCreate(progress), Native::callbackDestroy)
            Native.optionsProgress(nativeOptions, callback)
        }
        network.handle.borrow { nativeNetwork ->
            val create = { nativeContext: Long -> Native.engineCreate(nativeNetwork, nativeContext, nativeOptions) }
            context?.handle?.borrow(create) ?: create(0)
        }
    }
}
