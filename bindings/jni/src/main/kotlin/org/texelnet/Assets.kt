@file:JvmName("Assets")

package org.texelnet

import android.content.res.AssetManager

/** Reads an ONNX or .tflite model from the APK's assets, with any files of weights that lie beside it. */
@JvmOverloads
public fun AssetManager.loadNetwork(
    path: String,
    signature: String = "",
    constants: Map<String, Tensor> = emptyMap(),
): Network = try {
    val folder = path.take(path.lastIndexOf('/') + 1)
    Network.read(signature, constants) { file -> open(if (file.isEmpty()) path else folder + file.removePrefix("./")) }
} catch (error: TexelnetException) {
    throw TexelnetException(error.code, "$path: ${error.message}")
}
