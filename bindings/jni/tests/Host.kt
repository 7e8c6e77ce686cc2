package org.texelnet

import java.io.File
import java.nio.ByteBuffer
import kotlin.math.abs
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertTrue

/** host.cpp. */
object Host {
    init {
        System.loadLibrary("texelnet_jni_test_host")
    }

    /** Makes a context current, with a pbuffer for its window. */
    external fun openWindow(width: Int, height: Int): Boolean
    external fun closeWindow()
    external fun texture(rgba: ByteBuffer, width: Int, height: Int): Int

    /** A GL_TEXTURE_EXTERNAL_OES on the same pixels. */
    external fun externalTexture(texture: Int): Int

    /** Texture 0 is the window, whose bottom row comes first. */
    external fun read(texture: Int, width: Int, height: Int, rgba: ByteBuffer)

    /** The network of templates/custom_layer. */
    external fun edgeNetwork(): Long

    /** Its first output is its input "image", and its second is twice that. */
    external fun copyNetwork(outputs: Int): Long

    /** Gives back a row of three pixels, as bytes. */
    external fun byteNetwork(): Long

    /** Paints [pixels] in place, through the C++ API. */
    external fun runStyle(path: String, fp32: Boolean, width: Int, height: Int, pixels: FloatArray)
}

val styleFile = File("data/styles/stylenet3.onnx")

/** An 8-bit RGB picture. By default, no turn or mirror leaves it as it is. */
class Picture(
    val width: Int,
    val height: Int,
    val at: (x: Int, y: Int, channel: Int) -> Int = { x, y, channel -> (x * 37 + y * 11 + channel * 80) % 256 },
) {
    val shape = listOf(1, 3, height, width)

    fun floats() = FloatArray(3 * width * height) { at(it % width, it / width % height, it / (width * height)) / 255f }

    fun tensor() = Tensor(shape, floats())

    fun bytes(channels: Int = 4): ByteBuffer = ByteBuffer.allocateDirect(channels * width * height).apply {
        for (i in 0 until capacity()) put(i, at(i / channels % width, i / channels / width, i % channels).toByte())
    }

    fun texture() = Host.texture(bytes(), width, height)

    fun flipped() = Picture(width, height) { x, y, channel -> at(x, height - 1 - y, channel) }

    fun mirrored() = Picture(width, height) { x, y, channel -> at(width - 1 - x, y, channel) }

    fun turnedClockwise() = Picture(height, width) { x, y, channel -> at(y, height - 1 - x, channel) }

    fun part(left: Int, top: Int, width: Int, height: Int) =
        Picture(width, height) { x, y, channel -> at(left + x, top + y, channel) }
}

fun readTexture(texture: Int, width: Int, height: Int): Picture {
    val rgba = ByteBuffer.allocateDirect(4 * width * height)
    Host.read(texture, width, height, rgba)
    return Picture(width, height) { x, y, channel -> rgba[4 * (y * width + x) + channel].toInt() and 255 }
}

fun readWindow(width: Int, height: Int) = readTexture(0, width, height).flipped()

fun nativeStyle(picture: Picture, fp32: Boolean = false) =
    picture.floats().also { Host.runStyle(styleFile.path, fp32, picture.width, picture.height, it) }

fun copyEngine(shape: List<Int>, context: GlContext? = null, outputs: Int = 1, configure: Options.() -> Unit = {}) =
    Network.adopt(Host.copyNetwork(outputs)).use { network ->
        Engine(network, context) {
            shapes["image"] = shape
            configure()
        }
    }

fun inWindow(width: Int, height: Int, action: () -> Unit) {
    assertTrue(Host.openWindow(width, height))
    try {
        action()
    } finally {
        Host.closeWindow()
    }
}

/** By default, to within half a step of an 8-bit colour. */
fun assertClose(expected: FloatArray, actual: FloatArray, tolerance: Float = 0.5f / 255) {
    assertEquals(expected.size, actual.size)
    for (i in expected.indices) {
        assertTrue(abs(expected[i] - actual[i]) <= tolerance, "element $i is ${actual[i]}, not ${expected[i]}")
    }
}

fun assertFailsWithCode(code: ErrorCode, words: String, action: () -> Unit) {
    val error = assertFailsWith<TexelnetException>(block = action)
    assertEquals(code, error.code, error.message)
    assertContains(error.message.orEmpty(), words)
}
