package org.texelnet

import java.nio.ByteBuffer
import java.util.concurrent.CompletableFuture
import kotlin.test.Test
import kotlin.test.assertContains
import kotlin.test.assertContentEquals
import kotlin.test.assertTrue

class PictureTest {
    private val picture = Picture(24, 16)

    private fun inputFrom(source: Source, shape: List<Int> = picture.shape) = copyEngine(shape).use { engine ->
        assertTrue(engine.submit(source))
        engine.take()[0]!!.toFloatArray()
    }

    private fun rgba(picture: Picture) = Source.rgba(picture.bytes(), picture.width, picture.height)

    @Test
    fun textureToTextureMatchesNative() = inWindow(1, 1) {
        val output = Picture(24, 16) { _, _, _ -> 0 }.texture()
        GlContext.current().use { context ->
            assertContains(context.report(), "OpenGL ES")
            Network.load(styleFile).use { Engine(it, context) { shapes["image"] = picture.shape } }
        }.use { assertTrue(it.submit(Source.texture(picture.texture(), 24, 16), Target.texture(output, 24, 16))) }
        assertClose(nativeStyle(picture), readTexture(output, 24, 16).floats(), 1f / 255)
    }

    @Test
    fun readsMemoryFromItsPositionWithItsStride() {
        assertClose(picture.floats(), inputFrom(rgba(picture)))
        val wide = Picture(30, 16)
        val pixels = wide.bytes(3).apply { position(3 * 6) }
        assertClose(wide.part(6, 0, 24, 16).floats(), inputFrom(Source.rgb(pixels, 24, 16, rowStride = 3 * 30)))
    }

    @Test
    fun readsInterleavedYuvAsAndroidGivesIt() {
        // Red in BT.709's limited range. Each chroma plane ends at its last sample.
        val y = ByteBuffer.allocateDirect(8).apply { repeat(8) { put(it, 63) } }
        val vu = ByteBuffer.allocateDirect(4).put(byteArrayOf(240.toByte(), 102, 240.toByte(), 102))
        fun plane(start: Int) = vu.duplicate().apply { position(start).limit(start + 3) }
        val source = Source.yuv420(y, plane(1), plane(0), 4, 2, 4, 4, 2, YuvColors.BT709_LIMITED)
        assertClose(FloatArray(24) { if (it < 8) 1f else 0f }, inputFrom(source, listOf(1, 3, 2, 4)), 1f / 255)
    }

    @Test
    fun cutsTurnsAndMirrors() {
        val source = rgba(picture).apply {
            flip = true
            region = floatArrayOf(4f, 2f, 12f, 8f)
            rotation = 90
            mirror = true
        }
        val expected = picture.flipped().part(4, 2, 12, 8).turnedClockwise().mirrored()
        assertClose(expected.floats(), inputFrom(source, expected.shape))
        assertClose(floatArrayOf(0f, 1f, 4f, 1f, 0f, 2f), source.transform(8, 12), 1e-4f)
    }

    @Test
    fun letterboxesAndNormalises() {
        val source = rgba(Picture(1, 1) { _, _, channel -> 51 * (channel + 1) }).apply {
            fit = Fit.LETTERBOX
            background = floatArrayOf(1f, 1f, 1f)
            bgr = true
            mean = floatArrayOf(0.1f, 0.2f, 0f)
            deviation = floatArrayOf(1f, 2f, 0.5f)
        }
        val expected = floatArrayOf(0.9f, 0.5f, 0.9f, 0.4f, 0.1f, 0.4f, 2f, 0.4f, 2f)
        assertClose(expected, inputFrom(source, listOf(1, 3, 1, 3)))
    }

    @Test
    fun aByteInputGetsBytesUnlessItIsNormalised() = Network.adopt(Host.byteNetwork()).use { Engine(it) }.use { engine ->
        val source = rgba(Picture(1, 1) { _, _, channel -> 51 * (channel + 1) })
        fun bytes() = engine.submit(listOf(source), emptyList()).let { engine.take()[0]!!.toFloatArray() }
        source.deviation = FloatArray(3) { 0.1f }
        assertContentEquals(FloatArray(9) { 2f * (it / 3 + 1) }, bytes())
        source.deviation = null
        assertContentEquals(FloatArray(9) { 51f * (it / 3 + 1) }, bytes())
    }

    @Test
    fun drawsOneChannelToTheWindow() = inWindow(24, 16) {
        val target = Target.framebuffer(0, 0, 0, 24, 16).apply {
            flip = true
            channel = 1
            scale = -1f
            bias = 1f
        }
        GlContext.current().use { copyEngine(picture.shape, it) }.use { it.submit(rgba(picture), target) }
        val expected = Picture(24, 16) { x, y, _ -> 255 - picture.at(x, y, 1) }.flipped()
        assertContentEquals(expected.floats(), readWindow(24, 16).floats())
    }

    @Test
    fun refusesBuffersThatAreTooSmall() {
        fun refused(words: String, action: () -> Unit) = assertFailsWithCode(ErrorCode.INVALID_ARGUMENT, words, action)
        val bytes = ByteBuffer.allocateDirect(16)
        refused("needs 17 bytes") { Source.rgba(bytes, 2, 2, rowStride = 9) }
        refused("stride of -8") { Source.rgba(bytes, 2, 2, rowStride = -8) }
        refused("stride") { Source.rgba(bytes, Int.MAX_VALUE, Int.MAX_VALUE) }
        refused("above 0") { Source.rgb(bytes, 2, 0) }
        refused("direct") { Source.rgb(ByteBuffer.allocate(3), 1, 1) }
        refused("V plane needs 7") { Source.yuv420(bytes, bytes, ByteBuffer.allocateDirect(6), 3, 3, 3, 4, 2) }
        refused("16 floats") { Source.externalTexture(1, 2, 2, FloatArray(9)) }
        refused("3 floats") { inputFrom(rgba(picture).apply { mean = floatArrayOf(1f) }) }
        refused("finite") { inputFrom(rgba(picture).apply { rotation = Float.NaN }) }
    }

    @Test
    fun reportsWrongThreadAndLostContext() = inWindow(1, 1) {
        GlContext.current().use { context ->
            copyEngine(picture.shape, context).use { engine ->
                CompletableFuture.runAsync {
                    assertFailsWithCode(ErrorCode.WRONG_THREAD, "thread") { engine.run(picture.tensor()) }
                }.get()
                context.abandon()
                assertFailsWithCode(ErrorCode.CONTEXT_LOST, "") { engine.run(picture.tensor()) }
            }
        }
    }
}
