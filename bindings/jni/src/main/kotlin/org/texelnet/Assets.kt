@file:JvmName("Assets")

package org.texelnet

import android.content.res.AssetManager
import java.io.IOException
import java.nio.Buffer
import java.nio.channels.Channels

/** Reads an ONNX or .tflite model from the APK's assets. It must hold its own weights: no other file is reached. */
@JvmOverloads
public fun AssetManager.loadNetwork(path: String, signature: String = ""): Network = try {
    open(path).use { stream ->
        // An asset knows its size, so one buffer is the only copy.
        val bytes = directBuffer(stream.available())
        val channel = Channels.newChannel(stream)
        while (bytes.hasRemaining() && channel.read(bytes) >= 0) continue
        (bytes as Buffer).flip()
        Network.load(bytes, signature)
    }
} catch (error: IOException) {
    throw TexelnetException(ErrorCode.IO, "cannot read the asset $path: $error")
} catch (error: TexelnetException) {
    throw TexelnetException(error.code, "$path: ${error.message}")
}
