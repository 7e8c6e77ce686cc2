package org.texelnet

import java.nio.ByteBuffer

// These enums are in the order of the C API's.

/** How a picture is made to fill an input of another shape. */
public enum class Fit {
    /** All of it is shown, distorted. */
    STRETCH,

    /** Its middle fills the input. */
    CROP,

    /** All of it is shown, between bars. */
    LETTERBOX,
}

/** How YUV becomes RGB: a colour matrix and a range. Android's cameras give [BT601_FULL]. */
public enum class YuvColors { BT601_FULL, BT601_LIMITED, BT709_FULL, BT709_LIMITED, BT2020_FULL, BT2020_LIMITED }

/**
 * Where one input of a frame comes from: a tensor, or a picture that the GPU fits to the input.
 *
 * Buffers must be direct, and start at their position. Buffers and arrays are shared, not copied, and each
 * [Engine.submit] reads them afresh, so one source can serve every frame. Strides are in bytes.
 */
public class Source private constructor(private val writeContent: (source: Long) -> Unit) {
    /** Which input it is for. If one source of a frame has a name, all must, and their order is then free. */
    public var name: String? = null

    /** Whether the last row is the top of the picture, as in a texture that GL has drawn to. */
    public var flip: Boolean = false

    /** Takes only this rectangle: x, y, width and height, in pixels from the top left. */
    public var region: FloatArray? = null

    /** Then turns it clockwise about its centre, by so many degrees. Its size is that of the nearest quarter turn. */
    public var rotation: Number = 0

    /** Then swaps left and right. */
    public var mirror: Boolean = false

    /** Then resizes it. */
    public var fit: Fit = Fit.STRETCH

    /** The width and the height of the input, where the network leaves them open. See [Options.shapes]. */
    public var size: Pair<Int, Int>? = null

    /** Whether shrinking averages all the pixels that fall into one. That reads the whole picture. */
    public var antialias: Boolean = false

    /** The red, green and blue, from 0 to 1, of what lies outside the picture. */
    public var background: FloatArray = floatArrayOf(0f, 0f, 0f)

    /** Whether the network gets blue first. */
    public var bgr: Boolean = false

    /**
     * The network gets (colour - mean) / deviation, for each of its three channels. Colours run from 0 to 1. With
     * neither set, a .tflite model's metadata gives them. Failing that, an input of floats gets 0 to 1, and one of
     * integers 0 to 255.
     */
    public var mean: FloatArray? = null

    /** See [mean]. */
    public var deviation: FloatArray? = null

    /**
     * Maps a point of an input of this size back onto the picture, as six floats t: (x, y) came from
     * (t0 x + t1 y + t2, t3 x + t4 y + t5). Both are in pixels from the top left corner.
     */
    public fun transform(inputWidth: Int, inputHeight: Int): FloatArray = Owned().use { owned ->
        val source = owned.add(Native.sourceCreate(), Native::sourceDestroy)
        writeTo(source)
        Native.sourceTransform(source, inputWidth, inputHeight)
    }

    internal fun writeTo(source: Long) {
        writeContent(source)
        Native.sourceName(source, name.orEmpty())
        Native.sourceFlip(source, flip.toFlag())
        val (x, y, width, height) = region?.sized(4, "region") ?: wholePicture
        Native.sourceRegion(source, x, y, width, height)
        Native.sourceRotate(source, (rotation.toDouble() % 360).toFloat())
        Native.sourceMirror(source, mirror.toFlag())
        Native.sourceFit(source, fit.ordinal)
        Native.sourceSize(source, size?.first ?: 0, size?.second ?: 0)
        Native.sourceAntialias(source, antialias.toFlag())
        val (red, green, blue) = background.sized(3, "background")
        Native.sourceBackground(source, red, green, blue)
        Native.sourceBgr(source, bgr.toFlag())
        if (mean == null && deviation == null) {
            Native.sourceClearNormalization(source)
        } else {
            Native.sourceNormalize(source, mean?.sized(3, "mean") ?: zeros, deviation?.sized(3, "deviation") ?: ones)
        }
    }

    public companion object {
        private val wholePicture = FloatArray(4)
        private val zeros = FloatArray(3)
        private val ones = FloatArray(3) { 1f }

        /** A tensor that suits the input, taken as it is. */
        @JvmStatic
        public fun tensor(tensor: Tensor): Source =
            Source { source -> Owned().use { Native.sourceTensor(source, tensor.toNative(it)) } }

        /** An output of the latest frame of an engine with the same [GlContext]. It is never read back. */
        @JvmStatic
        public fun output(engine: Engine, name: String): Source =
            Source { source -> engine.handle.borrow { Native.sourceOutput(source, it, name) } }

        /** A GL_TEXTURE_2D of 8-bit or floating-point colours, whose first row is the top of the picture. */
        @JvmStatic
        public fun texture(name: Int, width: Int, height: Int): Source =
            Source { Native.sourceTexture(it, name, width, height) }

        /**
         * A GL_TEXTURE_EXTERNAL_OES, and the array that `SurfaceTexture.getTransformMatrix` fills for each frame. The
         * size is the picture's after that matrix.
         */
        @JvmStatic
        public fun externalTexture(name: Int, width: Int, height: Int, matrix: FloatArray): Source {
            matrix.sized(16, "matrix")
            return Source { Native.sourceExternalTexture(it, name, width, height, matrix) }
        }

        /** Three bytes a pixel, top row first. */
        @JvmStatic
        @JvmOverloads
        public fun rgb(pixels: ByteBuffer, width: Int, height: Int, rowStride: Int = 3 * width): Source {
            val plane = pixels.plane("the RGB picture", height, 3L * width, rowStride)
            return Source { Native.sourceRgb(it, plane, width, height, rowStride) }
        }

        /** Four bytes a pixel, top row first, as `Bitmap.copyPixelsToBuffer` gives. */
        @JvmStatic
        @JvmOverloads
        public fun rgba(pixels: ByteBuffer, width: Int, height: Int, rowStride: Int = 4 * width): Source {
            val plane = pixels.plane("the RGBA picture", height, 4L * width, rowStride)
            return Source { Native.sourceRgba(it, plane, width, height, rowStride) }
        }

        /** YUV 4:2:0, as the planes of a YUV_420_888 `Image` give it. Close the image only after the submit. */
        @JvmStatic
        @JvmOverloads
        public fun yuv420(
            y: ByteBuffer,
            u: ByteBuffer,
            v: ByteBuffer,
            width: Int,
            height: Int,
            yRowStride: Int,
            chromaRowStride: Int,
            chromaPixelStride: Int,
            colors: YuvColors = YuvColors.BT601_FULL,
        ): Source {
            requireArgument(chromaPixelStride > 0) { "the chroma pixel stride is $chromaPixelStride" }
            val yPlane = y.plane("the Y plane", height, width.toLong(), yRowStride)
            val chromaRows = height - height / 2
            // A row ends with its last sample, short of a whole stride.
            val chromaRowBytes = (width - 1L) / 2 * chromaPixelStride + 1
            val uPlane = u.plane("the U plane", chromaRows, chromaRowBytes, chromaRowStride)
            val vPlane = v.plane("the V plane", chromaRows, chromaRowBytes, chromaRowStride)
            return Source {
                Native.sourceYuv420(
                    it, yPlane, uPlane, vPlane, width, height, yRowStride, chromaRowStride, chromaPixelStride,
                )
                Native.sourceYuvColors(it, colors.ordinal)
            }
        }
    }
}

private fun FloatArray.sized(count: Int, name: String): FloatArray =
    also { requireArgument(size == count) { "a source's $name needs $count floats, not $size" } }

/** Native code gets a bare address, so this is the only check of a buffer's size. */
private fun ByteBuffer.plane(name: String, rows: Int, rowBytes: Long, rowStride: Int): ByteBuffer {
    requireArgument(rows > 0 && rowBytes > 0) { "$name needs a width and a height above 0" }
    requireArgument(rowStride >= rowBytes) { "$name has rows of $rowBytes bytes, but a stride of $rowStride" }
    val needed = (rows - 1L) * rowStride + rowBytes
    requireArgument(remaining() >= needed) { "$name needs $needed bytes, but its buffer has ${remaining()} remaining" }
    return directSlice(name)
}
