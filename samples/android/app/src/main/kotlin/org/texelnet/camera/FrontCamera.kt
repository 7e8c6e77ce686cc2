package org.texelnet.camera

import android.annotation.SuppressLint
import android.content.Context
import android.graphics.SurfaceTexture
import android.hardware.camera2.CameraAccessException
import android.hardware.camera2.CameraCaptureSession
import android.hardware.camera2.CameraCharacteristics
import android.hardware.camera2.CameraDevice
import android.hardware.camera2.CameraManager
import android.util.Size
import android.view.Surface
import kotlin.math.abs

/** The front camera, through Camera2. Calls and callbacks are all on the main thread. */
class FrontCamera private constructor(
    private val context: Context,
    private val id: String,
    private val bufferSize: Size,
    sensorDegrees: Int,
) {
    /** The size of the picture after its texture's matrix, which undoes the way that the sensor is mounted. */
    val pictureSize = if (sensorDegrees % 180 == 0) bufferSize else Size(bufferSize.height, bufferSize.width)

    /** Sends frames to [texture] until the result is closed. The app must hold the camera permission. */
    fun stream(texture: SurfaceTexture, onFailure: (cause: String) -> Unit): AutoCloseable =
        Stream(texture, onFailure).apply { open() }

    /** The camera opens in steps, and may be closed between any two. */
    private inner class Stream(
        private val texture: SurfaceTexture,
        private val onFailure: (String) -> Unit,
    ) : CameraDevice.StateCallback(),
        AutoCloseable {
        private var surface: Surface? = null
        private var device: CameraDevice? = null
        private var isClosed = false

        @SuppressLint("MissingPermission")
        fun open() = step {
            texture.setDefaultBufferSize(bufferSize.width, bufferSize.height)
            context.cameraManager().openCamera(id, this, null)
        }

        // The call that replaces createCaptureSession(List) needs API level 28.
        @Suppress("DEPRECATION")
        override fun onOpened(camera: CameraDevice) {
            if (isClosed) return camera.close()
            device = camera
            step {
                val output = Surface(texture).also { surface = it }
                camera.createCaptureSession(listOf(output), Preview(camera, output), null)
            }
        }

        override fun onDisconnected(camera: CameraDevice) {
            camera.close()
            fail(context.getString(R.string.camera_taken))
        }

        override fun onError(camera: CameraDevice, error: Int) {
            camera.close()
            fail(context.getString(R.string.camera_error, error))
        }

        override fun close() {
            isClosed = true
            device?.close()
            device = null
            surface?.release()
            surface = null
        }

        private inner class Preview(private val camera: CameraDevice, private val output: Surface) :
            CameraCaptureSession.StateCallback() {
            override fun onConfigured(session: CameraCaptureSession) = step {
                val request = camera.createCaptureRequest(CameraDevice.TEMPLATE_PREVIEW)
                request.addTarget(output)
                session.setRepeatingRequest(request.build(), null, null)
            }

            override fun onConfigureFailed(session: CameraCaptureSession) =
                fail(context.getString(R.string.camera_refused))
        }

        // Camera2 throws four kinds of exception when the camera, the permission or the texture has just gone.
        private fun step(action: () -> Unit) {
            try {
                if (!isClosed) action()
            } catch (error: Exception) {
                fail(error.message ?: error.toString())
            }
        }

        private fun fail(cause: String) {
            if (isClosed) return
            close()
            onFailure(cause)
        }
    }

    companion object {
        private const val WANTED_PIXELS = 1280 * 720

        /** Null if there is none. It throws [CameraAccessException] if the cameras cannot be listed. */
        fun find(context: Context): FrontCamera? {
            val manager = context.cameraManager()
            for (id in manager.cameraIdList) {
                val traits = manager.getCameraCharacteristics(id)
                if (traits.get(CameraCharacteristics.LENS_FACING) != CameraCharacteristics.LENS_FACING_FRONT) continue
                val size = traits.get(CameraCharacteristics.SCALER_STREAM_CONFIGURATION_MAP)
                    ?.getOutputSizes(SurfaceTexture::class.java)
                    ?.minByOrNull { abs(it.width * it.height - WANTED_PIXELS) } ?: continue
                return FrontCamera(context, id, size, traits.get(CameraCharacteristics.SENSOR_ORIENTATION) ?: 0)
            }
            return null
        }
    }
}

private fun Context.cameraManager() = getSystemService(Context.CAMERA_SERVICE) as CameraManager
