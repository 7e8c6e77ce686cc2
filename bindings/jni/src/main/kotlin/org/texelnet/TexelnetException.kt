package org.texelnet

/** What kind of failure a [TexelnetException] reports. Later versions may add more. */
public enum class ErrorCode(internal val status: Int) {
    /** The call or the network is wrong. */
    INVALID_ARGUMENT(1),

    /** A file cannot be read or written. */
    IO(2),

    /** A model is damaged, or is something else. */
    INVALID_FILE(3),

    /** Valid, but texelnet or this device cannot run it. */
    UNSUPPORTED(4),

    /** There is no usable OpenGL driver. */
    NO_DEVICE(5),

    /** The device has too little memory. */
    OUT_OF_MEMORY(6),

    /** The driver reported an error, or rejected a shader. */
    DRIVER(7),

    /** The GL context is gone. Build a new engine in a new context. */
    CONTEXT_LOST(8),

    /** The engine's context is not current on this thread. */
    WRONG_THREAD(9),

    /** Anything else, such as an exception from a custom layer. */
    INTERNAL(100),
}

/** A call that failed. Its message names the layer or file, and the cause. */
public class TexelnetException internal constructor(public val code: ErrorCode, message: String) :
    RuntimeException(message)

internal inline fun requireArgument(condition: Boolean, message: () -> String) {
    if (!condition) throw TexelnetException(ErrorCode.INVALID_ARGUMENT, message())
}
