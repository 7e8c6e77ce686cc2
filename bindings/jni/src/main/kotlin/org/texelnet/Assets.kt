@file:JvmName("Assets")

package org.texelnet

import android.content.res.AssetManager
import java.io.IOException
import java.nio.ByteBuffer

/** Reads an ONNX model from the APK's assets. It must hold its own weights, as other files cannot be reached. */
public fun AssetManager.loadNetwork(path: String): Network {
    val bytes = try {
        open(path).use { it.readBytes() }
    } catch (error: IOException) {
        throw TexelnetException(ErrorCode.IO, "cannot read the asset $path: $error")
    }
    return Network.load(ByteBuffer.wrap(bytes))
}
