package org.texelnet

import java.nio.ByteBuffer

/** The C API, as methods.cpp binds it. Handles are Longs, flags are Ints, and a call that fails throws. */
internal object Native {
    init {
        System.loadLibrary("texelnet_jni")
    }

    external fun version(): String
    external fun loadPlugin(path: String)
    external fun loadPluginConfig(path: String)
    external fun backends(): String
    external fun logTags(tags: String)
    external fun logToKotlin(enabled: Int)

    external fun contextHeadless(): Long
    external fun contextCurrent(): Long
    external fun contextAbandon(context: Long)
    external fun contextReport(context: Long): String
    external fun contextDestroy(context: Long)

    external fun networkLoad(path: String, signature: String): Long
    external fun networkLoadBytes(bytes: ByteBuffer, signature: String): Long
    external fun networkDecoder(network: Long, topTokens: Int): Long
    external fun networkCreate(): Long
    external fun networkAddInput(network: Long, name: String, type: Int, shape: LongArray): Int
    external fun networkAddConstant(network: Long, tensor: Long): Int
    external fun networkAddLayer(network: Long, op: String, json: String, inputs: LongArray, outputs: Int): LongArray
    external fun networkAddNetwork(network: Long, applied: Long, inputs: LongArray): LongArray
    external fun networkAddOutput(network: Long, name: String, value: Int)
    external fun networkOutputCount(network: Long): Int
    external fun networkInputAlias(network: Long, index: Int): String
    external fun networkOutputAlias(network: Long, index: Int): String
    external fun networkOutputName(network: Long, index: Int): String
    external fun networkInputCount(network: Long): Int
    external fun networkInput(network: Long, index: Int): Any
    external fun networkDestroy(network: Long)

    external fun loaderCreate(): Long
    external fun loaderAppend(loader: Long, file: String, bytes: ByteBuffer, size: Int)
    external fun loaderExternalFile(loader: Long, index: Int): String
    external fun loaderConstant(loader: Long, input: String, tensor: Long)
    external fun loaderNetwork(loader: Long, signature: String): Long
    external fun loaderDestroy(loader: Long)

    external fun optionsCreate(): Long
    external fun optionsSample(options: Long, inputs: LongArray)
    external fun optionsPrecisionChoice(options: Long, json: String)
    external fun optionsShape(options: Long, input: String, shape: LongArray)
    external fun optionsReserve(options: Long, input: String, shape: LongArray)
    external fun optionsSet(options: Long, name: String, value: String)
    external fun optionsGet(options: Long, name: String): String
    external fun optionsState(options: Long, output: String, input: String, initial: Long)
    external fun optionsHint(options: Long, key: String, value: String)
    external fun optionsCache(options: Long, folder: String)
    external fun optionsBackends(options: Long, backends: String)
    external fun optionsProgress(options: Long, callback: Long)
    external fun optionsDestroy(options: Long)

    external fun callbackCreate(callback: Any): Long
    external fun callbackDestroy(callback: Long)

    external fun tensorCreate(type: Int, shape: LongArray, data: ByteBuffer): Long
    external fun tensorCast(tensor: Long, type: Int): Long
    external fun tensorType(tensor: Long): Int
    external fun tensorShape(tensor: Long): LongArray
    external fun tensorRead(tensor: Long, data: ByteBuffer)
    external fun tensorDestroy(tensor: Long)

    external fun sourceCreate(): Long
    external fun sourceTensor(source: Long, tensor: Long)
    external fun sourceOutput(source: Long, engine: Long, output: String)
    external fun sourceTexture(source: Long, name: Int, width: Int, height: Int)
    external fun sourceExternalTexture(source: Long, name: Int, width: Int, height: Int, matrix: FloatArray)
    external fun sourceRgb(source: Long, pixels: ByteBuffer, width: Int, height: Int, rowStride: Int)
    external fun sourceRgba(source: Long, pixels: ByteBuffer, width: Int, height: Int, rowStride: Int)
    external fun sourceYuv420(
        source: Long,
        y: ByteBuffer,
        u: ByteBuffer,
        v: ByteBuffer,
        width: Int,
        height: Int,
        yRowStride: Int,
        chromaRowStride: Int,
        chromaPixelStride: Int,
    )
    external fun sourceName(source: Long, input: String)
    external fun sourceYuvColors(source: Long, colors: Int)
    external fun sourceFlip(source: Long, flip: Int)
    external fun sourceRegion(source: Long, x: Float, y: Float, width: Float, height: Float)
    external fun sourceRotate(source: Long, degrees: Float)
    external fun sourceSize(source: Long, width: Int, height: Int)
    external fun sourceMirror(source: Long, mirror: Int)
    external fun sourceFit(source: Long, fit: Int)
    external fun sourceAntialias(source: Long, antialias: Int)
    external fun sourceBackground(source: Long, red: Float, green: Float, blue: Float)
    external fun sourceBgr(source: Long, bgr: Int)
    external fun sourceNormalize(source: Long, mean: FloatArray, deviation: FloatArray)
    external fun sourceClearNormalization(source: Long)
    external fun sourceTransform(source: Long, inputWidth: Int, inputHeight: Int): FloatArray
    external fun sourceDestroy(source: Long)

    external fun targetCreate(): Long
    external fun targetTensor(target: Long)
    external fun targetDiscard(target: Long)
    external fun targetTexture(target: Long, name: Int, width: Int, height: Int)
    external fun targetFramebuffer(target: Long, name: Int, x: Int, y: Int, width: Int, height: Int)
    external fun targetName(target: Long, output: String)
    external fun targetFlip(target: Long, flip: Int)
    external fun targetScale(target: Long, scale: Float, bias: Float)
    external fun targetChannel(target: Long, channel: Int)
    external fun targetBlend(target: Long, blend: Int)
    external fun targetDestroy(target: Long)

    external fun engineCreate(network: Long, context: Long, options: Long): Long
    external fun engineInputCount(engine: Long): Int
    external fun engineOutputCount(engine: Long): Int
    external fun engineInput(engine: Long, index: Int): Any
    external fun engineOutput(engine: Long, index: Int): Any
    external fun engineReport(engine: Long): String
    external fun enginePrecisionChoice(engine: Long): String
    external fun engineRun(engine: Long, inputs: LongArray): LongArray
    external fun engineVerify(engine: Long, inputs: LongArray): String
    external fun engineProfile(engine: Long, inputs: LongArray): String
    external fun engineResetState(engine: Long)
    external fun engineReadOutput(engine: Long, output: String): Long
    external fun engineReadState(engine: Long, input: String): Long
    external fun engineWriteState(engine: Long, input: String, value: Long)
    external fun engineTruncateState(engine: Long, length: Int)
    external fun engineReady(engine: Long): Boolean

    /** As an argument, [owner] keeps the buffers that the sources point into from being collected during the call. */
    external fun engineSubmit(engine: Long, sources: LongArray, targets: LongArray, owner: Any): Boolean

    /** Empty if no frame has finished. */
    external fun enginePoll(engine: Long): LongArray
    external fun engineWait(engine: Long): LongArray
    external fun engineDestroy(engine: Long)

    // Native code calls the rest.

    @JvmStatic
    fun newException(status: Int, message: String): Any =
        TexelnetException(ErrorCode.entries.find { it.status == status } ?: ErrorCode.INTERNAL, message)

    @JvmStatic
    fun newTensorInfo(name: String, type: Int, shape: LongArray): Any =
        TensorInfo(name, DataType.withCode(type), shape.map(Math::toIntExact))

    @JvmStatic
    fun onProgress(callback: Any, fraction: Double) = (callback as ProgressListener).onProgress(fraction)

    @JvmStatic
    fun onLog(tag: String, message: String) {
        Texelnet.logSink?.log(tag, message)
    }
}

internal fun Boolean.toFlag(): Int = if (this) 1 else 0

internal fun List<Int>.toLongs(): LongArray = LongArray(size) { this[it].toLong() }
