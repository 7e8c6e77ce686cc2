package org.texelnet.camera

import org.texelnet.Engine
import org.texelnet.Fit
import org.texelnet.GlContext
import org.texelnet.Network
import org.texelnet.Precision
import org.texelnet.Source
import org.texelnet.Target
import java.io.File

/** Paints a camera's texture onto the window. Make it, and call it, where the GL context is current. */
class Stylist(private val camera: Source, private val cacheFolder: File) {
    private val context = GlContext.current()
    private var engine: Engine? = null
    private var network: Network? = null

    /**
     * Returns false, and draws nothing, while shaders compile. [displayDegrees] is how far Android has turned the app
     * from the device's natural orientation.
     */
    fun draw(effect: Effect, windowWidth: Int, windowHeight: Int, displayDegrees: Int): Boolean {
        val engine = engineFor(effect.network, inputShape(effect.longestSide, windowWidth, windowHeight))

        // The texture's matrix has already mirrored the picture, and stood it upright for the natural orientation.
        camera.rotation = (360 - displayDegrees) % 360
        camera.fit = Fit.CROP
        return engine.isReady() && engine.submit(camera, Target.framebuffer(0, 0, 0, windowWidth, windowHeight))
    }

    /** Call it once the GL context is gone, on any thread. */
    fun abandon() {
        context.abandon()
        engine?.close()
        context.close()
    }

    /** The window's proportions, with sides that are multiples of 4, as StyleNet needs. */
    private fun inputShape(longestSide: Int, windowWidth: Int, windowHeight: Int): List<Int> {
        val scale = minOf(1.0, longestSide.toDouble() / maxOf(windowWidth, windowHeight))
        fun side(pixels: Int) = 4 * maxOf(1, Math.round(pixels * scale / 4).toInt())
        return listOf(1, 3, side(windowHeight), side(windowWidth))
    }

    private fun engineFor(network: Network, shape: List<Int>): Engine {
        val old = engine
        if (old != null && this.network === network && old.inputs[0].shape == shape) return old
        val new = Engine(network, context) {
            precision = Precision.FP16
            shapes["image"] = shape
            cache = cacheFolder

            // GLSurfaceView.onPause() waits for the GL thread, so that should not wait for the compiler.
            waitForBuild = false
        }
        old?.close()
        engine = new
        this.network = network
        return new
    }
}
