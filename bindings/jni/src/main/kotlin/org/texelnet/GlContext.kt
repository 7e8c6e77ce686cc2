package org.texelnet

/** An OpenGL context, and the programs that its engines share. */
public class GlContext private constructor(address: Long) : AutoCloseable {
    internal val handle = Handle("GlContext", address, Native::contextDestroy)

    /** The driver and its limits, as JSON. */
    public fun report(): String = handle.borrow(Native::contextReport)

    /**
     * Says that the GL context is gone. Its engines then fail with [ErrorCode.CONTEXT_LOST], and never call GL again,
     * so any thread may close them.
     */
    public fun abandon(): Unit = handle.borrow(Native::contextAbandon)

    /** Lets go of the context. Its engines keep working, but it can no longer be abandoned. */
    override fun close(): Unit = handle.close()

    public companion object {
        /** Makes a context that shows nothing. Its engines may be called from any thread. */
        @JvmStatic
        public fun headless(): GlContext = GlContext(Native.contextHeadless())

        /** Adopts the EGL context that is current on this thread. It must be current whenever its engines are called. */
        @JvmStatic
        public fun current(): GlContext = GlContext(Native.contextCurrent())
    }
}
