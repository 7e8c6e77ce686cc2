package org.texelnet

import org.junit.Rule
import org.junit.rules.TemporaryFolder
import org.texelnet.camera.Stylist
import kotlin.test.Test
import kotlin.test.assertContentEquals

/** The part of samples/android that needs no Android class, with an EGLImage in place of the camera. */
class StylistTest {
    @get:Rule val folder = TemporaryFolder()

    // What a mirror would show, with the phone upright.
    private val upright = Picture(16, 24)

    private fun stylist(): Stylist {
        // Rows run from the top in a camera's buffer, and from the bottom in the matrix's input. This front camera's
        // sensor lies on its side, and the matrix turns and mirrors it: s = t', t = 1 - s'.
        val buffer = Picture(24, 16) { x, y, channel -> upright.at(15 - y, 23 - x, channel) }
        val matrix = floatArrayOf(0f, -1f, 0f, 0f, 1f, 0f, 0f, 0f, 0f, 0f, 1f, 0f, 0f, 1f, 0f, 1f)
        return Stylist(Source.externalTexture(Host.externalTexture(buffer.texture()), 16, 24, matrix), folder.root)
    }

    private fun Stylist.paint(style: Network, width: Int, height: Int, displayDegrees: Int): FloatArray {
        while (!draw(style, width, height, displayDegrees)) Thread.yield()
        return readTexture(0, width, height).flipped().floats()
    }

    @Test
    fun followsTheDisplayAndCropsToTheWindow() = Network.adopt(Host.copyNetwork(1)).use { copy ->
        lateinit var stylist: Stylist
        inWindow(24, 24) {
            stylist = stylist()
            var expected = upright
            for (degrees in listOf(0, 270, 180, 90)) {
                assertContentEquals(expected.floats(), stylist.paint(copy, expected.width, expected.height, degrees))
                expected = expected.turnedClockwise()
            }
            assertContentEquals(upright.part(0, 4, 16, 16).floats(), stylist.paint(copy, 16, 16, 0))
        }
        stylist.abandon()
    }

    @Test
    fun paintsAsNativeInEachNewContext() = Network.load(styleFile).use { style ->
        val expected = nativeStyle(upright)
        var old: Stylist? = null
        repeat(2) {
            inWindow(16, 24) {
                old?.abandon()
                val stylist = stylist().also { old = it }
                assertClose(expected, stylist.paint(style, 16, 24, 0), 1f / 255)
            }
        }
        old!!.abandon()
    }
}
