package org.texelnet

import java.io.IOException
import java.io.InputStream
import java.nio.Buffer

private const val PIECE_BYTES = 1 shl 20

/** Gives a native network: see [Network.read]. */
internal fun readNetwork(signature: String, constants: Map<String, Tensor>, open: (String) -> InputStream): Long =
    Owned().use { owned ->
        val loader = owned.add(Native.loaderCreate(), Native::loaderDestroy)
        append(loader, "", open)
        val files = generateSequence(0) { it + 1 }.map { Native.loaderExternalFile(loader, it) }
        for (file in files.takeWhile(String::isNotEmpty)) append(loader, file, open)
        for ((input, value) in constants) Native.loaderConstant(loader, input, value.toNative(owned))
        Native.loaderNetwork(loader, signature)
    }

private fun append(loader: Long, file: String, open: (String) -> InputStream) {
    val piece = ByteArray(PIECE_BYTES)
    val direct = directBuffer(PIECE_BYTES)
    try {
        open(file).use { stream ->
            do {
                val size = stream.read(piece)
                (direct as Buffer).clear()
                Native.loaderAppend(loader, file, direct.put(piece, 0, maxOf(size, 0)), maxOf(size, 0))
            } while (size >= 0)
        }
    } catch (error: IOException) {
        throw TexelnetException(ErrorCode.IO, "cannot read ${file.ifEmpty { "the model" }}: $error")
    }
}
