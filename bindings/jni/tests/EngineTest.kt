package org.texelnet

import org.junit.Rule
import org.junit.rules.TemporaryFolder
import java.io.File
import java.nio.ByteBuffer
import java.util.concurrent.CompletableFuture
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertContentEquals
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertFalse
import kotlin.test.assertNotEquals
import kotlin.test.assertNull
import kotlin.test.assertTrue

class EngineTest {
    @get:Rule val folder = TemporaryFolder()
    private val picture = Picture(24, 16)

    private fun styleEngine(configure: Options.() -> Unit) = Network.load(styleFile).use { network ->
        Engine(network) {
            shapes["image"] = picture.shape
            configure()
        }
    }

    @Test
    fun tensorsMatchNativeExactly() {
        for (wanted in Precision.entries) {
            val styled = styleEngine { precision = wanted }.use { it.run(picture.tensor())[0] }
            assertEquals(picture.shape, styled.shape)
            assertContentEquals(nativeStyle(picture, wanted == Precision.FP32), styled.toFloatArray())
        }
    }

    @Test
    fun runsASignatureByItsOwnNames() {
        val file = File("unit_tests/formats/signatures.tflite")
        assertContains(assertFailsWith<TexelnetException> { Network.load(file) }.message.orEmpty(), "\"square\"")
        val outputs = Network.load(file, "square").use { Engine(it) }.use {
            it.run(mapOf("x" to Tensor(listOf(1, 2), floatArrayOf(3f, -2f))))
        }
        assertEquals(setOf("square_y:0"), outputs.keys)
        assertContentEquals(floatArrayOf(9f, 4f), outputs.getValue("y").toFloatArray())
    }

    @Test
    fun verifiesAndProfiles() {
        styleEngine { precision = Precision.FP16 }.use { engine ->
            assertNull(engine.verify(picture.tensor()))
            assertContains(engine.verify(Tensor(picture.shape, FloatArray(3 * 24 * 16) { 1e6f })).orEmpty(), "fp16")
            assertContains(engine.profile(picture.tensor()), "\"ms\"")
        }
    }

    @Test
    fun readsStreamsWithExternalDataAndConstants() {
        val inFolder = { file: String -> File("unit_tests/formats", file.ifEmpty { "external.onnx" }).inputStream() }
        val network = Network.read(constants = mapOf("gain" to Tensor(listOf(1), floatArrayOf(10f))), open = inFolder)
        val sum = network.use { Engine(it) }.use { it.run(Tensor(listOf(3), floatArrayOf(1f, 1f, 2f)))[0] }
        assertContentEquals(floatArrayOf(11f, 12f, 23f), sum.toFloatArray())
        assertFailsWithCode(ErrorCode.IO, "external.data") {
            Network.read { if (it.isEmpty()) inFolder(it) else folder.root.resolve(it).inputStream() }
        }
    }

    @Test
    fun takesFp16Arithmetic() {
        assertTrue("\"arithmetic\":\"fp16\"" in styleEngine { arithmetic = Precision.FP16 }.use { it.report() })
    }

    @Test
    fun findsAndAppliesAPrecisionChoice() {
        val loud = Tensor(picture.shape, FloatArray(3 * 24 * 16) { 1e6f })
        val choice = styleEngine { autoPrecision = listOf(listOf(loud)) }.use { it.precisionChoice() }
        assertContains(choice, "\"image\"")
        assertEquals(choice, styleEngine { precisionChoice = choice }.use { it.precisionChoice() })
        assertFailsWithCode(ErrorCode.INVALID_ARGUMENT, "sample") { styleEngine { autoPrecision = emptyList() } }
    }

    @Test
    fun runsHandCodedNetworkWithCustomLayer() {
        val input = Tensor(listOf(1, 1, 2, 3), floatArrayOf(-9f, 3f, 8f, 4f, 15f, 0f))
        val edges = Network.adopt(Host.edgeNetwork()).use { Engine(it) }.use { it.run(input)[0] }
        assertContentEquals(floatArrayOf(10f, 26f), edges.toFloatArray())
    }

    @Test
    fun loadsFromAnyBufferOrPath() {
        val bytes = byteArrayOf(7) + styleFile.readBytes()
        for (buffer in listOf(ByteBuffer.wrap(bytes), ByteBuffer.allocateDirect(bytes.size).put(bytes))) {
            buffer.position(1)
            assertEquals("[image: FLOAT32 [1, 3, -1, -1]]", Network.load(buffer).use { it.inputs.toString() })
            assertEquals(1, buffer.position())
        }
        assertFailsWithCode(ErrorCode.IO, "no 😀.onnx") { Network.load(File("no 😀.onnx")) }
        assertFailsWithCode(ErrorCode.INVALID_FILE, "") { Network.load(ByteBuffer.wrap(bytes, 1, 1000)) }
        assertFailsWithCode(ErrorCode.INVALID_FILE, "") { Network.load(ByteBuffer.allocate(0)) }
    }

    @Test
    fun convertsOtherElementTypes() = copyEngine(listOf(1, 3, 1, 1), outputs = 2).use { engine ->
        val input = Tensor(DataType.INT16, listOf(1, 3, 1, 1), ByteBuffer.allocateDirect(6))
        input.data.asShortBuffer().put(shortArrayOf(1, -2, 300))
        assertContentEquals(floatArrayOf(1f, -2f, 300f), input.toFloatArray())
        assertEquals(listOf("copy", "double 😀"), engine.outputs.map { it.name })
        assertContentEquals(floatArrayOf(2f, 0f, 600f), engine.run(input)[1].toFloatArray())
    }

    @Test
    fun framesComeBackInOrderAndAreBounded() {
        val shape = listOf(1, 3, 1, 1)
        copyEngine(shape, outputs = 2) { framesInFlight = 3 }.use { engine ->
            fun submit(value: Float) =
                engine.submit(Source.tensor(Tensor(shape, FloatArray(3) { value })), Target.discard(), Target.tensor())
            assertNull(engine.poll())
            assertEquals(listOf(true, true, true, false), listOf(1f, 2f, 3f, 4f).map(::submit))
            val frames = listOf(engine.take(), generateSequence { listOfNotNull(engine.poll()) }.flatten().first())
            assertEquals(listOf(null, null), frames.map { it[0] })
            assertEquals(listOf(2f, 4f), frames.map { it[1]!!.toFloatArray()[0] })
        }
    }

    @Test
    fun optionsReachTheEngine() {
        val plain = styleEngine {}.use { it.report() }
        assertNotEquals(plain, styleEngine { limits = Limits.ES30_MIN }.use { it.report() })
        assertNotEquals(plain, styleEngine { hints["conv.block"] = "1x1" }.use { it.report() })

        val fractions = mutableListOf<Double>()
        styleEngine {
            cache = File(folder.root, "cache")
            waitForBuild = false
            progress = ProgressListener { fractions += it }
        }.use { while (!it.isReady()) Thread.yield() }
        assertEquals(1.0, fractions.last())
        assertFalse(File(folder.root, "cache").list().isNullOrEmpty())
    }

    @Test
    fun runsOnOtherBackends() {
        assertEquals(listOf("gl", "reference"), Texelnet.backends.take(2))
        val styled = styleEngine {
            backends = listOf("reference")
            threads = 1
        }.use { engine ->
            assertContains(engine.report(), "reference")
            engine.run(picture.tensor())[0]
        }
        assertClose(nativeStyle(picture, fp32 = true), styled.toFloatArray(), 1e-4f)
        assertFailsWithCode(ErrorCode.INVALID_ARGUMENT, "nonesuch") { styleEngine { backends = listOf("nonesuch") } }
        assertFailsWithCode(ErrorCode.IO, "nonesuch.so") { Texelnet.loadPlugin(File("nonesuch.so")) }
        assertFailsWithCode(ErrorCode.IO, "nonesuch.txt") { Texelnet.loadPluginConfig(File("nonesuch.txt")) }
    }

    @Test
    fun logsToSink() {
        val tags = mutableSetOf<String>()
        Texelnet.logSink = LogSink { tag, _ -> tags += tag }
        Texelnet.setLogTags("compilation")
        try {
            copyEngine(picture.shape).close()
        } finally {
            Texelnet.setLogTags("")
            Texelnet.logSink = null
        }
        assertEquals(setOf("compilation"), tags)
        assertFailsWithCode(ErrorCode.INVALID_ARGUMENT, "loud") { Texelnet.setLogTags("loud") }
    }

    @Test
    fun survivesCallbackThatThrows() {
        val quiet = RuntimeException("this exception is expected").apply { stackTrace = emptyArray() }
        copyEngine(picture.shape) { progress = ProgressListener { throw quiet } }.use {
            assertClose(picture.floats(), it.run(picture.tensor())[0].toFloatArray())
        }
    }

    @Test
    fun refusesBadArguments() = copyEngine(picture.shape).use { engine ->
        fun refused(words: String, action: () -> Unit) = assertFailsWithCode(ErrorCode.INVALID_ARGUMENT, words, action)
        refused("needs 24 bytes") { Tensor(listOf(2, 3), FloatArray(5)) }
        refused("too big") { Tensor(listOf(65536, 65536), FloatArray(0)) }
        refused("direct") { Tensor(DataType.UINT8, listOf(1), ByteBuffer.allocate(1)) }
        refused("image") { engine.run(Tensor(listOf(4), FloatArray(4))) }
        refused("0 sources") { engine.submit(emptyList(), listOf(Target.tensor())) }
        refused("NUL") { Network.load(File("a\u0000b")) }
        refused("null") { Network.adopt(0) }
    }

    @Test
    fun closingWhileAnotherThreadRunsIsSafe() {
        val engine = copyEngine(picture.shape)
        val started = CompletableFuture<Unit>()
        val ending = CompletableFuture.supplyAsync {
            assertFailsWith<IllegalStateException> {
                while (true) engine.run(picture.tensor()).also { started.complete(Unit) }
            }
        }
        CompletableFuture.anyOf(started, ending).get()
        engine.close()
        engine.close()
        assertEquals("this Engine is closed", ending.get().message)
        assertTrue(started.isDone)
    }
}
